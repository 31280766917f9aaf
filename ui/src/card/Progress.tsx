import type { Card, Stage } from "../backend";
import { Steps } from "../components/Steps";
import { WORDING } from "./wording";

export function Progress({ stage, card }: { stage: Stage; card: Card }) {
  const all: Record<Stage, string> = {
    rechecking: "Rechecking everything",
    pushing: `${WORDING[card.effect].doing} the branch`,
    opening_pull_request: "Opening the pull request",
  };
  const steps = Object.values(all).slice(0, card.pull_request_text === null ? -1 : undefined);
  return <Steps label="Progress" steps={steps} reached={Object.keys(all).indexOf(stage)} />;
}

export function DeliveryProgress({ parts }: { parts: Card[] }) {
  const done = parts.filter(({ state }) => state === "published").length;
  const begun = parts.some(({ state }) => state !== "pending");
  const steps = ["Rechecking every repository", `Publishing: ${done} of ${parts.length} done`];
  return <Steps label="Progress" steps={steps} reached={Number(begun)} />;
}
