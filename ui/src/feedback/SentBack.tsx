import { useMutation, useQuery } from "@tanstack/react-query";
import { backend, type Card } from "../backend";
import { Button } from "../components/Form";
import { Failed, Notice } from "../components/Notice";
import { scrolling } from "../components/scrolling";
import { Text } from "../components/Text";
import { StartRun } from "../runs/StartRun";
import { count } from "../words";

/** A card that went back to the agent: what it was told, and whether it has heard. */
export function SentBack({ card, title }: { card: Card; title: string }) {
  const { feedback, proposal_id: id } = card;
  const awaited =
    card.effect !== "reply" &&
    card.change_set_state === "open" &&
    card.newer_proposal_id === null &&
    feedback.length > 0;
  const unread = awaited && feedback.some((remark) => remark.unread);
  // The clipboard takes text only during the click, so the prompt is at hand before it.
  const prompt = useQuery({ queryKey: ["prompt", id], queryFn: () => backend.prompt(id), enabled: awaited });
  const copy = useMutation({ mutationFn: (text: string) => navigator.clipboard.writeText(text) });
  const comments = feedback.filter(({ kind }) => kind === "comment").length;
  const action = awaited && (
    <Button
      look={unread ? "primary" : "plain"}
      disabled={!prompt.data}
      onClick={() => copy.mutate(prompt.data ?? "")}
    >
      {copy.isSuccess ? "Copied" : "Copy as prompt"}
    </Button>
  );
  return (
    <Notice
      tone={card.last_refusal ? "warn" : "info"}
      title={comments ? `${title} ${count(comments, "comment")} went with it.` : title}
      actions={action}
    >
      {card.note && (
        <p className="note" ref={scrolling}>
          <Text>{card.note}</Text>
        </p>
      )}
      {awaited && (
        <p className="muted">
          {unread
            ? "No agent has read this yet. Paste it into the agent as a prompt, or it comes back with the agent's next call to Countersign."
            : "The agent has read this. Its next version will be announced here."}
        </p>
      )}
      {awaited && <StartRun card={card} />}
      <Failed error={copy.error ?? prompt.error} lead="It was not copied." />
    </Notice>
  );
}
