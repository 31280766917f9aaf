import { useQuery } from "@tanstack/react-query";
import { backend, type Card, type SessionView } from "../backend";

/** How often to poll. No journal event says that an agent has started or stopped waiting. */
const POLL_MS = 1000;

/** How feedback reaches the card's agent right now, and the owner's prompts that led to the card. */
export function useSession({ proposal_id: id, listening }: Card): SessionView {
  const query = useQuery({
    queryKey: ["session", id],
    queryFn: () => backend.session(id),
    refetchInterval: POLL_MS,
  });
  const reach = listening ? "listening" : "nobody";
  return query.data ?? { reach, agent: null, sandboxed: false, prompts: [], output: null };
}
