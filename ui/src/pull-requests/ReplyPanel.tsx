import type { Card } from "../backend";
import { Text } from "../components/Text";

/**
 * Shows the agent's reply that approving will post on the pull request. It is hidden once the version that
 * it came with is published.
 */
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
