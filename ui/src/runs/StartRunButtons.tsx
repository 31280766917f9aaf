import { useMutation } from "@tanstack/react-query";
import { backend, type Card } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useRunners } from "../queries";

/** One button for each runner, which starts that agent on the card's feedback. */
export function StartRunButtons({ card }: { card: Card }) {
  const runners = useRunners().data?.runners ?? [];
  const start = useMutation({ mutationFn: (agent: string) => backend.startRun(card.proposal_id, agent) });
  const busy = card.runs.some(({ state }) => ["queued", "running", "stopping"].includes(state));
  if (busy || !runners.length || card.effect === "import") return null;
  return (
    <>
      <p className="check-actions">
        {runners.map(({ agent }) => (
          <Button key={agent} variant="link" busy={start.isPending} onClick={() => start.mutate(agent)}>
            <Text>{`Start ${agent} on it`}</Text>
          </Button>
        ))}
      </p>
      <ErrorNotice error={start.error} />
    </>
  );
}
