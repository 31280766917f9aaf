import type { Card, SessionView } from "../backend";
import { Excerpt } from "../components/Excerpt";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useSession } from "./useSession";
import { useWake } from "./useWake";

const NOT_READ =
  "No agent has read this yet. Paste it into the agent as a prompt, or it comes back with the agent's next call to Countersign.";

/** Says how unread feedback will reach the agent, and offers to resume its session. */
export function SessionStatus({ card }: { card: Card }) {
  const session = useSession(card);
  const wake = useWake(card);
  const isRequest = card.feedback.some(({ kind, unread }) => unread && kind === "changes_requested");
  if (!isRequest || !session.agent) return <p className="muted">{NOT_READ}</p>;
  const canResume = session.reach !== "listening";
  return (
    <>
      <p className="muted">
        {wake.starting ? `Starting ${session.agent}…` : describeWait(session.agent, session)}{" "}
        {canResume && !wake.starting && (
          <Button variant="link" onClick={() => wake.start("ended")}>
            {session.reach === "ended" ? "Resume it in the background" : "Resume it, if you have closed it"}
          </Button>
        )}
      </p>
      <Excerpt lines={session.output} />
      <ErrorNotice error={wake.error} />
    </>
  );
}

function describeWait(agent: string, { reach, output }: SessionView): string {
  switch (reach) {
    case "nobody":
      return NOT_READ;
    case "listening":
    case "wakes":
      return `${agent} has not read this yet.`;
    case "working":
      return `${agent} is working, and has not read this yet.`;
    case "open":
      return `${agent} gets this with your next prompt.`;
    case "ended":
      return output === null
        ? `The session of ${agent} has ended.`
        : `${agent} was resumed, and ended without reading this.`;
  }
}
