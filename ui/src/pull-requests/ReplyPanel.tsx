import type { Card } from "../backend";
import { Text } from "../components/Text";

/** The words that the click posts, for as long as they are the owner's to decide on. */
export function ReplyPanel({ card: { reply, state, effect, pull_request, agent } }: { card: Card }) {
  if (reply === null || (state === "published" && effect !== "reply")) return null;
  return (
    <section className="panel" aria-label="Reply">
      <p className="muted">
        <Text>{`The reply of ${agent} on #${pull_request?.number}, posted from your account as plain text`}</Text>
      </p>
      <p className="post-words">
        <Text>{reply}</Text>
      </p>
    </section>
  );
}
