import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Card } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";

/** The button and dialog for naming a card's branch. Renders nothing once the branch has been pushed. */
export function RenameBranchButton({ card, variant = "link" }: { card: Card; variant?: "link" | "plain" }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      {card.can_rename_branch && (
        <Button variant={variant} onClick={() => setOpen(true)}>
          Rename the branch…
        </Button>
      )}
      {open && <RenameDialog card={card} onClose={() => setOpen(false)} />}
    </>
  );
}

function RenameDialog({ card, onClose }: { card: Card; onClose: () => void }) {
  const [name, setName] = useState(card.branch);
  const rename = useMutation({ mutationFn: () => backend.renameBranch(card.proposal_id, name) });
  return (
    <Dialog title="Rename the branch" onClose={onClose}>
      <Form onSubmit={() => rename.mutate(undefined, { onSuccess: onClose })}>
        <Field label="Branch name">
          <input required className="mono" value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
        <p className="muted">
          Choose a name that no branch has yet. It cannot be changed after the first push.
        </p>
        <ErrorNotice error={rename.error} />
        <DialogActions onCancel={onClose} busy={rename.isPending} disabled={name.trim() === card.branch}>
          Save name
        </DialogActions>
      </Form>
    </Dialog>
  );
}
