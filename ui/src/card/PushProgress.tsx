import type { Card, Stage } from "../backend";
import { Steps } from "../components/Steps";
import type { PushAction } from "./usePush";
import { EFFECT_WORDING } from "./wording";

export function PushProgress({ stage, card }: { stage: Stage; card: Card }) {
  const labels: Record<Stage, string> = {
    rechecking: "Rechecking everything",
    pushing: `${EFFECT_WORDING[card.effect].progressive} the branch`,
    opening_pull_request: "Opening the pull request",
  };
  const steps = Object.values(labels);
  // Drop the last step if there is no pull request to open.
  if (card.pull_request_text === null) steps.pop();
  return <Steps label="Progress" steps={steps} currentIndex={Object.keys(labels).indexOf(stage)} />;
}

/** The progress of a stack, counted in cards from the bottom. */
export function StackProgress({ card, push }: { card: Card; push: PushAction }) {
  const { progressive } = EFFECT_WORDING[card.effect];
  const cards = [...push.below, card];
  const steps = cards.map((_, index) => `${progressive} card ${index + 1} of ${cards.length}`);
  return <Steps label="Progress" steps={steps} currentIndex={push.pushedBelow} />;
}

/** The progress of a delivery, counted in published repositories. */
export function DeliveryProgress({ parts }: { parts: Card[] }) {
  const done = parts.filter(({ state }) => state === "published").length;
  const started = parts.some(({ state }) => state !== "pending");
  const steps = ["Rechecking every repository", `Publishing: ${done} of ${parts.length} done`];
  return <Steps label="Progress" steps={steps} currentIndex={started ? 1 : 0} />;
}
