import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type TaskView } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { isTaskInProgress } from "./status";

/**
 * The button and dialog that replace the whole instruction of a task in progress. The dialog stays open
 * with its text if the task moves on.
 */
export function EditInstructionButton({ task }: { task: TaskView }) {
  const [editing, setEditing] = useState(false);
  return (
    <>
      {isTaskInProgress(task) && (
        <Button variant="link" onClick={() => setEditing(true)}>
          Edit…
        </Button>
      )}
      {editing && <EditInstructionDialog task={task} onClose={() => setEditing(false)} />}
    </>
  );
}

function EditInstructionDialog({ task, onClose }: { task: TaskView; onClose: () => void }) {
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
        <ErrorNotice error={save.error} />
        <DialogActions onCancel={onClose} busy={save.isPending} disabled={instruction === task.instruction}>
          Save the instruction
        </DialogActions>
      </Form>
    </Dialog>
  );
}
