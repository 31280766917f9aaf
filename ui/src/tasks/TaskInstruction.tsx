import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type TaskView } from "../backend";
import { Button, Field, Form } from "../components/Form";
import { Failed } from "../components/Notice";
import { unsaved } from "../feedback/unsaved";
import { isUnderWay } from "./standing";

/** New words for a task: added to its instruction while it is under way, and a follow-up otherwise. */
export function TaskInstruction({ task }: { task: TaskView }) {
  const { task_id, workspace, implementer, reviewer, budget } = task;
  // What is typed outlasts a look at a diff.
  const name = `instruction ${task_id}`;
  const [instruction, setInstruction] = useState(unsaved.get(name) ?? "");
  const type = (words: string) => {
    unsaved.set(name, words);
    setInstruction(words);
  };
  const order = { workspace, task_id, instruction, implementer, budget, request_id: null };
  const send = useMutation({
    mutationFn: (what: "revise" | "ask" | "follow_up") => {
      if (what === "revise") return backend.controlTask(task_id, { do: "revise", addition: instruction });
      if (what === "ask") return backend.startTask({ ...order, mode: "inspect", reviewer: null });
      return backend.startTask({ ...order, mode: reviewer ? "implement_and_review" : "implement", reviewer });
    },
    onSuccess: () => type(""),
  });
  const revising = isUnderWay(task);
  const ready = instruction.trim() !== "" && !send.isPending;
  return (
    <Form className="padded" spellCheck onSubmit={() => send.mutate(revising ? "revise" : "follow_up")}>
      <Field label={revising ? "An addition, or a question" : "A follow-up, or a question"}>
        <textarea rows={2} value={instruction} onChange={(event) => type(event.target.value)} />
      </Field>
      <Failed error={send.error} />
      <div className="buttons">
        <span className="muted">
          {revising
            ? "Adding stops the run at work, and keeps the files."
            : task.stage === "delivering" && "A follow-up withdraws the delivery card."}
        </span>
        <Button
          disabled={!ready}
          title="An agent reads the files and answers. It changes nothing."
          onClick={() => send.mutate("ask")}
        >
          Ask only
        </Button>
        <Button type="submit" disabled={!ready}>
          {revising ? "Add to the instruction" : "Send the follow-up"}
        </Button>
      </div>
    </Form>
  );
}
