import { backend, type Repository } from "../backend";
import { Dialog, DialogSubject } from "../components/Dialog";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { usePolicyForm } from "../queries";
import { RepositoryChecks } from "./RepositoryChecks";

type Props = { repository: Repository; title: string; onClose: () => void };

/** Offers a repository's checks away from its page. Each choice takes effect at once. */
export function ChecksDialog({ repository, title, onClose }: Props) {
  const policy = usePolicyForm(repository.id);
  return (
    <DialogSubject value={repository.name}>
      <Dialog title={title} onClose={onClose}>
        <ErrorNotice error={policy.error} />
        {policy.data && (
          <RepositoryChecks
            repository={repository}
            rules={policy.data.checks}
            onChange={(to) => backend.changePolicy(repository.id, null, [{ set: "checks", to }])}
          />
        )}
        <div className="buttons">
          <span className="muted">You can change these later, under Repositories.</span>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </Dialog>
    </DialogSubject>
  );
}
