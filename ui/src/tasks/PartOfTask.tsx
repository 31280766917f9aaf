import type { TaskId } from "../backend";
import { Button } from "../components/Form";
import { Notice } from "../components/Notice";
import type { Go } from "../place";

export function PartOfTask({ task, go }: { task: TaskId; go: Go }) {
  return (
    <Notice
      tone="info"
      title="This is one repository of a task, whose delivery card decides for all of them."
      actions={<Button onClick={() => go({ page: "task", id: task })}>Open the task</Button>}
    />
  );
}
