import { useQuery } from "@tanstack/react-query";
import { backend, type Card } from "../backend";

/** How often to poll. No journal event says that an agent has started or stopped waiting. */
const POLL_MS = 1000;

/** Whether an agent is waiting right now for the owner's answer on this change set. */
export function useListening({ change_set_id: id, listening }: Card): boolean {
  const query = useQuery({
    queryKey: ["listening", id],
    queryFn: () => backend.listening(id),
    refetchInterval: POLL_MS,
  });
  return query.data ?? listening ?? false;
}

export function ListeningIndicator({ card }: { card: Card }) {
  return useListening(card) ? (
    <span className="listening live" title="It waits for your answer, and gets it at once.">
      Agent listening
    </span>
  ) : (
    <span
      className="listening muted"
      title="Your feedback comes back with the agent's next call to Countersign."
    >
      No agent listening
    </span>
  );
}
