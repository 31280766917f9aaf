import type { TaskLine, TaskStage } from "../backend";
import type { Tone } from "../components/Notice";

const WORKING: TaskStage[] = ["provisioning", "implementing", "checking", "reviewing"];

/** In a stage that the workflow moves on from, whether or not it is paused there. */
export const isUnderWay = ({ stage }: TaskLine) => WORKING.includes(stage);

/** Then only pause, revise and cancel change it. */
export const isAtWork = (task: TaskLine) => isUnderWay(task) && !task.paused;

export function standing(task: TaskLine): { words: string; tone: Tone } {
  if (task.paused) return { words: "paused", tone: "warn" };
  if (task.stage === "delivering") return { words: "waits for you", tone: "warn" };
  return { words: task.stage, tone: task.stage === "delivered" ? "good" : "info" };
}
