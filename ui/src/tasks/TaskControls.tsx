import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type TaskControl, type TaskView } from "../backend";
import { Dialog } from "../components/Dialog";
import { Actions, Button, Form } from "../components/Form";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import type { Go } from "../place";
import { RepositoryChoice } from "./RepositoryChoice";
import { isAtWork, isUnderWay } from "./standing";

const useControl = ({ task_id }: TaskView) =>
  useMutation({ mutationFn: (how: TaskControl) => backend.controlTask(task_id, how) });

export function TaskControls({ task, go }: { task: TaskView; go: Go }) {
  const control = useControl(task);
  const [dialog, open] = useState<"repositories" | "remove" | null>(null);
  const close = () => open(null);
  return (
    <>
      {isAtWork(task) && <Button onClick={() => control.mutate({ do: "pause" })}>Pause</Button>}
      {task.paused && (
        <Button look="primary" onClick={() => control.mutate({ do: "resume" })}>
          Resume
        </Button>
      )}
      {!isAtWork(task) && <Button onClick={() => open("repositories")}>Repositories…</Button>}
      {isUnderWay(task) || task.stage === "delivering" ? (
        <Button
          title="Its files stay, and a follow-up goes on from them."
          onClick={() => control.mutate({ do: "cancel" })}
        >
          Cancel the task
        </Button>
      ) : (
        <Button onClick={() => open("remove")}>Remove…</Button>
      )}
      {control.error && (
        <Dialog title="The task is unchanged" onClose={control.reset}>
          <Failed error={control.error} />
          <div className="buttons">
            <Button onClick={control.reset}>Close</Button>
          </div>
        </Dialog>
      )}
      {dialog === "repositories" && <RepositoriesDialog task={task} onClose={close} />}
      {dialog === "remove" && <RemoveDialog task={task} go={go} onClose={close} />}
    </>
  );
}

function RepositoriesDialog({ task, onClose }: { task: TaskView; onClose: () => void }) {
  const [ids, choose] = useState(task.repositories.map(({ repository_id }) => repository_id));
  const control = useControl(task);
  return (
    <Dialog title="Change the task's repositories" onClose={onClose}>
      <Form onSubmit={() => control.mutate({ do: "repositories", ids }, { onSuccess: onClose })}>
        <RepositoryChoice chosen={ids} onChange={choose} />
        <p className="muted">This voids the task's review, and withdraws its delivery card.</p>
        <Failed error={control.error} />
        <Actions onCancel={onClose} busy={control.isPending} disabled={!ids.length}>
          Change repositories
        </Actions>
      </Form>
    </Dialog>
  );
}

function RemoveDialog({ task, go, onClose }: { task: TaskView; go: Go; onClose: () => void }) {
  const remove = useMutation({
    mutationFn: async (discard: boolean) => {
      await backend.removeTask(task.task_id, discard);
      go({ page: "tasks" });
    },
  });
  const unpublished = task.repositories.filter((part) => part.unpublished).map(({ folder }) => folder);
  const named = unpublished.length > 0;
  return (
    <Dialog title="Remove the task" onClose={onClose}>
      <p>Its checkouts are deleted. Its branches and pull requests stay.</p>
      {named && (
        <p className="obstacle">
          <Text>{`There is unpublished work in ${unpublished.join(", ")}.`}</Text>
        </p>
      )}
      <Failed error={remove.error} />
      <Actions onCancel={onClose} look="danger" busy={remove.isPending} onClick={() => remove.mutate(named)}>
        {named ? "Remove, and discard that work" : "Remove the task"}
      </Actions>
    </Dialog>
  );
}
