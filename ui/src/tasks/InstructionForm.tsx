import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type TaskView } from "../backend";
import { Button, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { unsavedText } from "../feedback/unsavedText";
import { isTaskInProgress } from "./status";

/**
 * The form that sends text to a task: an addition to its instruction while it is in progress, a follow-up
 * afterwards, or a question.
 */
export function InstructionForm({ task }: { task: TaskView }) {
  const { task_id, workspace, implementer, reviewer, budget } = task;
  // Keep the text outside this component, so that it survives a visit to a diff.
  const textKey = `instruction ${task_id}`;
  const [instruction, setInstruction] = useState(unsavedText.get(textKey) ?? "");
  const updateText = (text: string) => {
    unsavedText.set(textKey, text);
    setInstruction(text);
  };
  const order = { workspace, task_id, instruction, implementer, budget, request_id: null };
  const send = useMutation({
    mutationFn: (kind: "revise" | "ask" | "follow_up") => {
      if (kind === "revise") return backend.controlTask(task_id, { do: "revise", addition: instruction });
      if (kind === "ask") return backend.startTask({ ...order, mode: "inspect", reviewer: null });
      return backend.startTask({ ...order, mode: reviewer ? "implement_and_review" : "implement", reviewer });
    },
    onSuccess: () => updateText(""),
  });
  const revising = isTaskInProgress(task);
  const canSend = instruction.trim() !== "" && !send.isPending;
  return (
    <Form className="padded" spellCheck onSubmit={() => send.mutate(revising ? "revise" : "follow_up")}>
      <Field label={revising ? "An addition, or a question" : "A follow-up, or a question"}>
        <textarea rows={2} value={instruction} onChange={(event) => updateText(event.target.value)} />
      </Field>
      <ErrorNotice error={send.error} />
      <div className="buttons">
        <span className="muted">
          {revising
            ? "Adding stops the run at work, and keeps the files."
            : task.stage === "delivering" && "A follow-up withdraws the delivery card."}
        </span>
        <Button
          disabled={!canSend}
          title="An agent reads the files and answers. It changes nothing."
          onClick={() => send.mutate("ask")}
        >
          Ask only
        </Button>
        <Button type="submit" disabled={!canSend}>
          {revising ? "Add to the instruction" : "Send the follow-up"}
        </Button>
      </div>
    </Form>
  );
}
