import { useMutation } from "@tanstack/react-query";
import { backend, type Card, type Lines } from "../backend";
import { Editor } from "./Editor";
import { lineWords } from "./lines";
import { unsaved } from "./unsaved";

type Props = Lines & { card: Card; onClose: () => void };

/** Writes a new comment on these lines. `path` is the file's path on the card, on either side. */
export function Composer({ card, onClose, path, side, start, end }: Props) {
  const lines = { path, side, start, end };
  const name = JSON.stringify([card.proposal_id, lines]);
  const save = useMutation({
    mutationFn: (text: string) => backend.comment(card.proposal_id, lines, text),
    onSuccess: () => {
      unsaved.delete(name);
      onClose();
    },
  });
  return (
    <Editor
      key={name}
      name={name}
      heading={`Comment on ${lineWords(lines)}`}
      initial=""
      action="Add comment"
      save={save}
      onCancel={onClose}
    />
  );
}
