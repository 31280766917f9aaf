import { useState } from "react";
import { Age } from "../components/Age";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import type { Go } from "../place";
import { useRunners, useTasks, useWorkspaces } from "../queries";
import { standing } from "./standing";
import { TaskDialog } from "./TaskDialog";
import { Workspaces } from "./Workspaces";

export function TasksPage({ go }: { go: Go }) {
  const tasks = useTasks();
  const workspaces = useWorkspaces().data ?? [];
  const runners = useRunners().data?.runners;
  const [starting, setStarting] = useState(false);
  return (
    <Page>
      <header>
        <h1>Tasks</h1>
        <Button
          look="primary"
          disabled={!workspaces.length || !runners?.length}
          onClick={() => setStarting(true)}
        >
          Start a task
        </Button>
      </header>
      <p className="muted">
        One agent makes a change across the repositories of a workspace, another reviews it, and you get one
        card.
      </p>
      {runners?.length === 0 && (
        <p>
          A task needs agents that Countersign can start.{" "}
          <Button look="link" onClick={() => go({ page: "agents" })}>
            Add one under Agents
          </Button>
        </p>
      )}
      <Failed error={tasks.error} />
      {!!tasks.data?.length && (
        <div className="box task-list">
          {tasks.data.map((task) => {
            const { words, tone } = standing(task);
            return (
              <button
                key={task.task_id}
                className="box-row"
                onClick={() => go({ page: "task", id: task.task_id })}
              >
                <span>
                  <strong>
                    <Text>{task.title}</Text>
                  </strong>
                  <span className="muted">
                    <Text>{task.workspace}</Text> · <Age time={task.created_at} suffix=" ago" />
                  </span>
                </span>
                <span className={`pill ${tone}`}>{words}</span>
              </button>
            );
          })}
        </div>
      )}
      <Workspaces />
      {starting && runners && (
        <TaskDialog
          workspaces={workspaces}
          agents={runners.map(({ agent }) => agent)}
          go={go}
          onClose={() => setStarting(false)}
        />
      )}
    </Page>
  );
}
