import { useMutation, useQuery } from "@tanstack/react-query";
import { backend, type Repository } from "../backend";
import { Dialog } from "../components/Dialog";
import { DialogActions } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";

/** Confirms unlinking a repository, and lists the unpublished work that would be lost. */
export function UnlinkDialog({ repository, onClose }: { repository: Repository; onClose: () => void }) {
  const work = useQuery({
    queryKey: ["unpublished", repository.id],
    queryFn: () => backend.unpublishedWork(repository.id),
    gcTime: 0,
  });
  const unlink = useMutation({ mutationFn: (discard: string[]) => backend.unlink(repository.id, discard) });
  const titles = work.data ?? [];
  return (
    <Dialog title="Unlink this repository?" onClose={onClose}>
      <p>
        <Text>{`This deletes the cards, settings and grants of ${repository.name}, and Countersign's copy of it.`}</Text>{" "}
        The clone, its branches and its pull requests stay.
      </p>
      {titles.length > 0 && (
        <Notice tone="warn" title="This work is not published:">
          <ul className="work">
            {titles.map((title, index) => (
              <li key={index}>
                <Text>{title}</Text>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <ErrorNotice error={unlink.error ?? work.error} />
      <DialogActions
        onCancel={onClose}
        variant="danger"
        busy={unlink.isPending}
        disabled={!work.data}
        onClick={() => unlink.mutate(titles)}
      >
        {titles.length > 0 ? "Unlink, and discard that work" : "Unlink"}
      </DialogActions>
    </Dialog>
  );
}
