import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { Age } from "../components/Age";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import { useRunners, useTasks, useWorkspaces } from "../queries";
import type { Navigate } from "../route";
import { taskStatus } from "./status";
import { TaskDialog } from "./TaskDialog";
import { Workspaces } from "./Workspaces";

/** The page that lists the tasks and the workspaces. */
export function TasksPage({ navigate }: { navigate: Navigate }) {
  const tasks = useTasks();
  const workspaces = useWorkspaces().data ?? [];
  const runners = useRunners().data?.runners;
  const [starting, setStarting] = useState(false);
  return (
    <Page>
      <header>
        <h1>Tasks</h1>
        <Button
          variant="primary"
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
          <Button variant="link" onClick={() => navigate({ page: "agents" })}>
            Add one under Agents
          </Button>
        </p>
      )}
      <ErrorNotice error={tasks.error} />
      {!!tasks.data?.length && (
        <div className="box link-list task-list">
          {tasks.data.map((task) => {
            const { label, tone } = taskStatus(task);
            return (
              <button
                key={task.task_id}
                className="box-row"
                onClick={() => navigate({ page: "task", id: task.task_id })}
              >
                <span>
                  <strong>
                    <Text>{task.title}</Text>
                  </strong>
                  <span className="muted">
                    <Text>{task.workspace}</Text> · <Age time={task.created_at} suffix=" ago" />
                  </span>
                </span>
                <span className={`pill ${tone}`}>{label}</span>
                <ChevronRight className="muted" />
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
          navigate={navigate}
          onClose={() => setStarting(false)}
        />
      )}
    </Page>
  );
}
