import type { TaskId } from "../backend";
import { Button } from "../components/Form";
import { Notice } from "../components/Notice";
import type { Navigate } from "../route";

export function PartOfTaskNotice({ task, navigate }: { task: TaskId; navigate: Navigate }) {
  return (
    <Notice
      tone="info"
      title="This is one repository of a task. You push or reject all of them together, on the task's delivery card."
      actions={<Button onClick={() => navigate({ page: "task", id: task })}>Open the task</Button>}
    />
  );
}
