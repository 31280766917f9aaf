import { useMutation } from "@tanstack/react-query";
import { backend, type Finding, type ProposalId } from "../backend";
import { Dialog } from "../components/Dialog";
import { DialogActions } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { findingLocation } from "./wording";

type Props = { proposal: ProposalId; finding: Finding; onClose: () => void };

/** Asks the owner to confirm that a suspected secret is a false positive. */
export function NotSecretDialog({ proposal, finding, onClose }: Props) {
  const mark = useMutation({
    mutationFn: () => backend.markNotSecret(proposal, finding.id),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Is this safe to publish?" onClose={onClose}>
      <p>
        <code>
          <Text>{findingLocation(finding)}</Text>
        </code>{" "}
        <Text>{finding.message}</Text>
      </p>
      <p className="muted">
        This value in this file will no longer stop a push. Any other value, or this one in another file, is
        still reported. You can undo this on the repository's page.
      </p>
      <ErrorNotice error={mark.error} />
      <DialogActions onCancel={onClose} busy={mark.isPending} onClick={() => mark.mutate()}>
        Mark as not a secret
      </DialogActions>
    </Dialog>
  );
}
