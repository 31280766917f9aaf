import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type TaskMode, type Workspace } from "../backend";
import { Dialog } from "../components/Dialog";
import { DialogActions, Field, Form, Select } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useTasks } from "../queries";
import type { Navigate } from "../route";
import { isTaskRunning } from "./status";

const MODES = [
  ["implement_and_review", "Implement and review"],
  ["implement", "Implement"],
  ["inspect", "Inspect"],
] as const;

const MODE_DESCRIPTIONS: Record<TaskMode, string> = {
  implement_and_review:
    "The reviewer starts afresh and can only read. The work goes back and forth until it approves, and then you get one card.",
  implement: "Once the required checks pass, you get one card.",
  inspect: "The agent reads the files and answers. It changes nothing.",
};

const toOptions = (names: string[]) => names.map((name) => [name, name] as const);

type Props = { workspaces: Workspace[]; agents: string[]; navigate: Navigate; onClose: () => void };

/** The dialog that starts a new task, or continues an existing one. */
export function TaskDialog({ workspaces, agents, navigate, onClose }: Props) {
  const [workspace, setWorkspace] = useState(workspaces[0]?.name ?? "");
  const [selectedTask, setSelectedTask] = useState("");
  const [instruction, setInstruction] = useState("");
  const [mode, setMode] = useState<TaskMode>(agents.length > 1 ? "implement_and_review" : "implement");
  const [implementer, setImplementer] = useState(agents[0] ?? "");
  const [reviewer, setReviewer] = useState(agents[1] ?? implementer);
  const [rounds, setRounds] = useState("4");
  const [minutes, setMinutes] = useState("120");
  const [request_id] = useState(() => crypto.randomUUID());
  const existing = (useTasks().data ?? []).filter(
    (task) => task.workspace === workspace && (mode === "inspect" || !isTaskRunning(task)),
  );
  const task_id = existing.find((task) => task.task_id === selectedTask)?.task_id ?? null;
  const start = useMutation({
    mutationFn: () =>
      backend.startTask({
        workspace,
        task_id,
        instruction,
        mode,
        implementer,
        reviewer: mode === "implement_and_review" ? reviewer : null,
        budget: { rounds: Number(rounds), seconds: Number(minutes) * 60 },
        request_id,
      }),
    onSuccess: ({ task_id: id }) => navigate({ page: "task", id }),
  });
  return (
    <Dialog title="Start a task" onClose={onClose}>
      <Form onSubmit={() => start.mutate()}>
        <div className="fields">
          <Field label="Workspace">
            <Select
              value={workspace}
              options={toOptions(workspaces.map(({ name }) => name))}
              onChange={setWorkspace}
            />
          </Field>
          <Field label="Task">
            <Select
              value={task_id ?? ""}
              options={[["", "A new task"], ...existing.map((task) => [task.task_id, task.title] as const)]}
              onChange={setSelectedTask}
            />
          </Field>
        </div>
        <Field label="Instruction">
          <textarea
            required
            spellCheck
            rows={5}
            placeholder="The first line becomes the title of the commits and the pull requests."
            value={instruction}
            onChange={(event) => setInstruction(event.target.value)}
          />
        </Field>
        <Field label="Mode">
          <Select value={mode} options={MODES} onChange={setMode} />
        </Field>
        <p className="muted">{MODE_DESCRIPTIONS[mode]}</p>
        <div className="fields">
          <Field label={mode === "inspect" ? "Agent" : "Implementer"}>
            <Select value={implementer} options={toOptions(agents)} onChange={setImplementer} />
          </Field>
          {mode === "implement_and_review" && (
            <Field label="Reviewer">
              <Select value={reviewer} options={toOptions(agents)} onChange={setReviewer} />
            </Field>
          )}
        </div>
        {mode !== "inspect" && (
          <div className="fields">
            <Field label="Pause after this many rounds">
              <input
                required
                type="number"
                min={1}
                max={20}
                value={rounds}
                onChange={(event) => setRounds(event.target.value)}
              />
            </Field>
            <Field label="Or after this many minutes">
              <input
                required
                type="number"
                min={1}
                max={1440}
                value={minutes}
                onChange={(event) => setMinutes(event.target.value)}
              />
            </Field>
          </div>
        )}
        <ErrorNotice error={start.error} />
        <DialogActions onCancel={onClose} busy={start.isPending}>
          Start
        </DialogActions>
      </Form>
    </Dialog>
  );
}
