import type { Card } from "../backend";
import { describeReach } from "./reach";
import { useSession } from "./useSession";

export function ListeningIndicator({ card }: { card: Card }) {
  const session = useSession(card);
  const { state, outcome } = describeReach(session);
  const isLive = session.reach === "listening" || session.reach === "wakes";
  return (
    <span className={`listening ${isLive ? "live" : "muted"}`} title={`If you request changes: ${outcome}`}>
      {state}
    </span>
  );
}
