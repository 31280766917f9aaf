import { useMutation } from "@tanstack/react-query";
import { backend, type Card } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";

/** Makes a rejected card wait again. It is offered until something has taken the card's place. */
export function UndoRejectionButton({ card }: { card: Card }) {
  const undo = useMutation({ mutationFn: () => backend.undoRejection(card.proposal_id) });
  return (
    <>
      {undo.error && card.state === "rejected" && (
        <span className="cut obstacle" role="alert" title={undo.error.message}>
          <Text>{undo.error.message}</Text>
        </span>
      )}
      {card.can_undo_rejection && (
        <Button
          variant="link"
          title="The card waits for you again, and the agent is told"
          busy={undo.isPending}
          onClick={() => undo.mutate()}
        >
          Undo the rejection
        </Button>
      )}
    </>
  );
}
