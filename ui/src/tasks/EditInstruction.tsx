import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type TaskView } from "../backend";
import { Dialog } from "../components/Dialog";
import { Actions, Button, Field, Form } from "../components/Form";
import { Failed } from "../components/Notice";
import { isUnderWay } from "./standing";

/** Rewrites the whole instruction of a task that is under way. The dialog keeps its text if the task moves on. */
export function EditInstruction({ task }: { task: TaskView }) {
  const [editing, setEditing] = useState(false);
  return (
    <>
      {isUnderWay(task) && (
        <Button look="link" onClick={() => setEditing(true)}>
          Edit…
        </Button>
      )}
      {editing && <EditDialog task={task} onClose={() => setEditing(false)} />}
    </>
  );
}

function EditDialog({ task, onClose }: { task: TaskView; onClose: () => void }) {
  const [instruction, setInstruction] = useState(task.instruction);
  const save = useMutation({
    mutationFn: () => backend.controlTask(task.task_id, { do: "replace", instruction }),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Edit the instruction" onClose={onClose}>
      <Form spellCheck onSubmit={() => save.mutate()}>
        <Field label="Whole instruction">
          <textarea
            required
            rows={8}
            value={instruction}
            onChange={(event) => setInstruction(event.target.value)}
          />
        </Field>
        <p className="muted">
          Saving stops the run at work, and keeps the files. The first line of a task's first instruction is
          its title.
        </p>
        <Failed error={save.error} />
        <Actions onCancel={onClose} busy={save.isPending} disabled={instruction === task.instruction}>
          Save the instruction
        </Actions>
      </Form>
    </Dialog>
  );
}
