import type { TaskLine, TaskStage } from "../backend";
import type { Tone } from "../components/Notice";

const ACTIVE_STAGES: TaskStage[] = ["provisioning", "implementing", "checking", "reviewing"];

/** In a stage that the workflow moves on from, whether or not it is paused there. */
export const isTaskInProgress = ({ stage }: TaskLine) => ACTIVE_STAGES.includes(stage);

/** Then only pause, revise and cancel change it. */
export const isTaskRunning = (task: TaskLine) => isTaskInProgress(task) && !task.paused;

export function taskStatus(task: TaskLine): { label: string; tone: Tone } {
  if (task.paused) return { label: "paused", tone: "warn" };
  if (task.stage === "delivering") return { label: "waits for you", tone: "warn" };
  return { label: task.stage, tone: task.stage === "delivered" ? "good" : "info" };
}
