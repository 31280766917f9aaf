import { useMutation } from "@tanstack/react-query";
import { backend, type Card, type Lines } from "../backend";
import { CommentEditor } from "./CommentEditor";
import { formatLineRange } from "./lines";
import { unsavedText } from "./unsavedText";

type Props = Lines & { card: Card; onClose: () => void };

/**
 * The form for a new comment on a range of lines. `path` is the path that the card lists, even for the old
 * side of a rename.
 */
export function NewCommentForm({ card, onClose, path, side, start, end }: Props) {
  const lines = { path, side, start, end };
  const textKey = JSON.stringify([card.proposal_id, lines]);
  const save = useMutation({
    mutationFn: (text: string) => backend.comment(card.proposal_id, lines, text),
    onSuccess: () => {
      unsavedText.delete(textKey);
      onClose();
    },
  });
  return (
    <CommentEditor
      key={textKey}
      textKey={textKey}
      heading={`Comment on ${formatLineRange(lines)}`}
      initial=""
      submitLabel="Add comment"
      save={save}
      onCancel={onClose}
    />
  );
}
