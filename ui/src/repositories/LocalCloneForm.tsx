import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type LinkOutcome } from "../backend";
import { DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";

type Props = {
  path: string;
  suggestedTarget: string;
  onLinked: (outcome: LinkOutcome) => unknown;
  onClose: () => void;
};

/** The form that links a clone with no remote. Approved changes become branches in the clone itself. */
export function LocalCloneForm({ path, suggestedTarget, onLinked, onClose }: Props) {
  const [target, setTarget] = useState(suggestedTarget);
  const link = useMutation({
    mutationFn: () =>
      backend.link({
        path,
        target,
        remote: null,
        provider: null,
        url: null,
        login: null,
        repository: null,
        upstream: null,
        branch_template: null,
      }),
    onSuccess: onLinked,
  });
  return (
    <Form onSubmit={link.mutate}>
      <Notice tone="info" title="This clone has no remote.">
        <p>Each change that you approve becomes a branch in the clone. Nothing leaves this machine.</p>
      </Notice>
      <Field label="Target branch">
        <input required value={target} onChange={(event) => setTarget(event.target.value)} />
      </Field>
      <ErrorNotice error={link.error} />
      <DialogActions onCancel={onClose} busy={link.isPending}>
        Link repository
      </DialogActions>
    </Form>
  );
}
