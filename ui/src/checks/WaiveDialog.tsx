import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend } from "../backend";
import { Dialog } from "../components/Dialog";
import { DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";

type Props = { proposalId: string; name: string; onClose: () => void };

/** Asks why a version may go out although one of its required checks failed. */
export function WaiveDialog({ proposalId, name, onClose }: Props) {
  const [reason, setReason] = useState("");
  const waiving = useMutation({
    mutationFn: () => backend.waiveCheck(proposalId, name, reason),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Waive the failed check?" onClose={onClose}>
      <Form onSubmit={waiving.mutate}>
        <p>
          <Text>{`You can then push this version although ${name} failed. The next version must pass it again.`}</Text>
        </p>
        <Field label="Reason, which goes in the receipt">
          <input
            required
            maxLength={200}
            placeholder="It fails on main too"
            value={reason}
            onChange={({ target }) => setReason(target.value)}
          />
        </Field>
        <ErrorNotice error={waiving.error} />
        <DialogActions onCancel={onClose} busy={waiving.isPending}>
          Waive the check
        </DialogActions>
      </Form>
    </Dialog>
  );
}
