import { useMutation, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { backend, type Card } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import type { Navigate } from "../route";

type Props = { card: Card; navigate: Navigate };

const canRetarget = (card: Card) =>
  ["pending", "pushed", "published"].includes(card.state) &&
  card.change_set_state === "open" &&
  card.newer_proposal_id === null &&
  card.parent === null &&
  card.part_of === null;

/** The button and dialog for giving a change set another target, which makes a new version. */
export function RetargetButton({ card, navigate }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      {canRetarget(card) && (
        <Button variant="link" aria-label="Change the target" onClick={() => setOpen(true)}>
          Change…
        </Button>
      )}
      {open && <RetargetDialog card={card} navigate={navigate} onClose={() => setOpen(false)} />}
    </>
  );
}

function RetargetDialog({ card, navigate, onClose }: Props & { onClose: () => void }) {
  const [branch, setBranch] = useState("");
  const listId = useId();
  const targets = useQuery({
    queryKey: ["targets", card.repository_id],
    queryFn: () => backend.targets(card.repository_id),
  });
  const others = targets.data?.filter((name) => name !== card.target) ?? [];
  const retarget = useMutation({ mutationFn: () => backend.retarget(card.proposal_id, branch) });
  const submit = () =>
    retarget.mutate(undefined, {
      onSuccess: (next) => navigate({ page: "card", id: next.proposal_id, replacing: true }),
    });
  return (
    <Dialog title="Change the target" onClose={onClose}>
      <Form onSubmit={submit}>
        <Field label="Target branch">
          <input
            required
            list={listId}
            placeholder={others.slice(0, 3).join(", ")}
            value={branch}
            onChange={(event) => setBranch(event.target.value)}
          />
        </Field>
        <datalist id={listId}>
          {others.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <p className="muted">
          <Text>{`It goes into ${card.target} now. Choose or type another branch of ${card.upstream ?? card.destination}.`}</Text>{" "}
          This makes a new version for you to read, and pushes nothing.
          {card.pull_request && " Work that is pushed already may need a new branch and pull request."}
        </p>
        <ErrorNotice error={retarget.error ?? targets.error} />
        <DialogActions onCancel={onClose} busy={retarget.isPending} disabled={branch.trim() === card.target}>
          Change target
        </DialogActions>
      </Form>
    </Dialog>
  );
}
