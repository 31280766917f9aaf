import { useMutation, useQuery } from "@tanstack/react-query";
import { backend, type Card } from "../backend";
import { Excerpt } from "../components/Excerpt";
import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { StartRunButtons } from "../runs/StartRunButtons";
import { SessionStatus } from "./SessionStatus";

/**
 * The notice on a card that was rejected or sent back. It shows the note, and whether the agent has read
 * it.
 */
export function SentBackNotice({ card, title }: { card: Card; title: string }) {
  const { feedback, proposal_id: id } = card;
  const awaitingAgent =
    card.effect !== "reply" &&
    card.change_set_state === "open" &&
    card.newer_proposal_id === null &&
    feedback.length > 0;
  const unread = awaitingAgent && feedback.some((remark) => remark.unread);
  // Fetch the prompt ahead of time, because the clipboard accepts text only during the click.
  const prompt = useQuery({
    queryKey: ["prompt", id],
    queryFn: () => backend.prompt(id),
    enabled: awaitingAgent,
  });
  const copy = useMutation({ mutationFn: (text: string) => navigator.clipboard.writeText(text) });
  const commentCount = feedback.filter(({ kind }) => kind === "comment").length;
  const copyButton = awaitingAgent && (
    <Button
      variant={unread ? "primary" : "plain"}
      disabled={!prompt.data}
      onClick={() => copy.mutate(prompt.data ?? "")}
    >
      {copy.isSuccess ? "Copied" : "Copy as prompt"}
    </Button>
  );
  return (
    <Notice
      tone={card.last_refusal ? "warn" : "info"}
      title={commentCount ? `${title} ${formatCount(commentCount, "comment")} went with it.` : title}
      actions={copyButton}
    >
      {card.note && (
        <p className="note">
          <Text>{card.note}</Text>
        </p>
      )}
      <Excerpt lines={card.last_refusal?.excerpt} />
      {unread && <SessionStatus card={card} />}
      {awaitingAgent && !unread && (
        <p className="muted">The agent has read this. Its next version will show up here.</p>
      )}
      {awaitingAgent && <StartRunButtons card={card} />}
      <ErrorNotice error={copy.error ?? prompt.error} lead="It was not copied." />
    </Notice>
  );
}
