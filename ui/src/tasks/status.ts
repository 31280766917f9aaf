import type { TaskLine, TaskStage } from "../backend";
import type { Tone } from "../components/Notice";

const ACTIVE_STAGES: TaskStage[] = ["provisioning", "implementing", "checking", "reviewing"];

/** Whether the task is in a stage that the workflow advances by itself, even if it is paused there. */
export const isTaskInProgress = ({ stage }: TaskLine) => ACTIVE_STAGES.includes(stage);

/** Whether the task is in progress and not paused. The owner can then only pause, revise or cancel it. */
export const isTaskRunning = (task: TaskLine) => isTaskInProgress(task) && !task.paused;

export function taskStatus(task: TaskLine): { label: string; tone: Tone } {
  if (task.paused) return { label: "paused", tone: "warn" };
  if (task.stage === "delivering") return { label: "waits for you", tone: "warn" };
  return {
    label: task.stage === "provisioning" ? "preparing" : task.stage,
    tone: task.stage === "delivered" ? "good" : "info",
  };
}
