import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type TaskControl, type TaskView } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import type { Navigate } from "../route";
import { RepositoryPicker } from "./RepositoryPicker";
import { isTaskInProgress, isTaskRunning } from "./status";

const useTaskControl = ({ task_id }: TaskView) =>
  useMutation({ mutationFn: (command: TaskControl) => backend.controlTask(task_id, command) });

/** The buttons that pause, resume, cancel or remove a task, or change its repositories. */
export function TaskControls({ task, navigate }: { task: TaskView; navigate: Navigate }) {
  const control = useTaskControl(task);
  const [dialog, setDialog] = useState<"repositories" | "remove" | null>(null);
  const close = () => setDialog(null);
  return (
    <>
      {isTaskRunning(task) && <Button onClick={() => control.mutate({ do: "pause" })}>Pause</Button>}
      {task.paused && (
        <Button variant="primary" onClick={() => control.mutate({ do: "resume" })}>
          Resume
        </Button>
      )}
      {!isTaskRunning(task) && <Button onClick={() => setDialog("repositories")}>Repositories…</Button>}
      {isTaskInProgress(task) || task.stage === "delivering" ? (
        <Button
          title="Its files stay, and a follow-up goes on from them."
          onClick={() => control.mutate({ do: "cancel" })}
        >
          Cancel the task
        </Button>
      ) : (
        <Button onClick={() => setDialog("remove")}>Remove…</Button>
      )}
      {control.error && (
        <Dialog title="The task is unchanged" onClose={control.reset}>
          <ErrorNotice error={control.error} />
          <div className="buttons">
            <Button onClick={control.reset}>Close</Button>
          </div>
        </Dialog>
      )}
      {dialog === "repositories" && <RepositoriesDialog task={task} onClose={close} />}
      {dialog === "remove" && <RemoveTaskDialog task={task} navigate={navigate} onClose={close} />}
    </>
  );
}

function RepositoriesDialog({ task, onClose }: { task: TaskView; onClose: () => void }) {
  const [ids, setIds] = useState(task.repositories.map(({ repository_id }) => repository_id));
  const control = useTaskControl(task);
  return (
    <Dialog title="Change the task's repositories" onClose={onClose}>
      <Form onSubmit={() => control.mutate({ do: "repositories", ids }, { onSuccess: onClose })}>
        <RepositoryPicker selected={ids} onChange={setIds} />
        <p className="muted">The task then needs a new review, and its delivery card is withdrawn.</p>
        <ErrorNotice error={control.error} />
        <DialogActions onCancel={onClose} busy={control.isPending} disabled={!ids.length}>
          Change repositories
        </DialogActions>
      </Form>
    </Dialog>
  );
}

type RemoveTaskDialogProps = { task: TaskView; navigate: Navigate; onClose: () => void };

function RemoveTaskDialog({ task, navigate, onClose }: RemoveTaskDialogProps) {
  const remove = useMutation({
    mutationFn: async (discard: boolean) => {
      await backend.removeTask(task.task_id, discard);
      navigate({ page: "tasks" });
    },
  });
  const unpublished = task.repositories.filter((part) => part.unpublished).map(({ folder }) => folder);
  const hasUnpublished = unpublished.length > 0;
  return (
    <Dialog title="Remove the task" onClose={onClose}>
      <p>Its checkouts are deleted. Its branches and pull requests stay.</p>
      {hasUnpublished && (
        <p className="obstacle">
          <Text>{`There is unpublished work in ${unpublished.join(", ")}.`}</Text>
        </p>
      )}
      <ErrorNotice error={remove.error} />
      <DialogActions
        onCancel={onClose}
        variant="danger"
        busy={remove.isPending}
        onClick={() => remove.mutate(hasUnpublished)}
      >
        {hasUnpublished ? "Remove, and discard that work" : "Remove the task"}
      </DialogActions>
    </Dialog>
  );
}
