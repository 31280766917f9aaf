import { FlaskConical } from "lucide-react";
import type { Card, Check } from "../backend";
import type { Place } from "../card/status";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { CiIcon, ciStateLabel } from "../pull-requests/CiResults";
import { CheckIcon } from "./CheckIcon";
import { failedRequiredCheck, isCheckInProgress } from "./status";

const STATE_WORDS = {
  queued: "is queued",
  running: "is running",
  passed: "passed",
  failed: "failed",
  timed_out: "ran out of time",
  cancelled: "was cancelled",
  no_sandbox: "has no sandbox",
} as const;

/** Finds the check that stands for all of them: the worst. */
const worstOf = (checks: Check[]) =>
  failedRequiredCheck(checks) ??
  checks.find(({ state }) => state === "running") ??
  checks.find(isCheckInProgress) ??
  checks.find(({ state }) => state !== "passed") ??
  checks[0];

function describe(worst: Check, checks: Check[]): string {
  const alike = checks.filter(({ state }) => state === worst.state);
  const isPlural = alike.length > 1 && (worst.state === "passed" || worst.state === "failed");
  const excused =
    worst.state === "passed" || isPlural
      ? ""
      : worst.waiver
        ? ", waived"
        : worst.required
          ? ""
          : ", optional";
  return `${isPlural ? formatCount(alike.length, "check") : worst.name} ${STATE_WORDS[worst.state]}${excused}`;
}

/** How a card's checks, its new tests and its CI stand. It is beside the tabs, so that no tab hides it. */
export function CheckSummary({ card, onShow }: { card: Card; onShow: (place: Place) => void }) {
  const { checks, tests_fail_on_base } = card;
  const worst = worstOf(checks);
  const ci = card.state === "published" && card.pull_request && card.discussion?.ci;
  return (
    <div className="check-summary" role="group" aria-label="Checks">
      {worst && (
        <button onClick={() => onShow("checks")}>
          <CheckIcon state={worst.state} />
          <span className="cut">
            <Text>{describe(worst, checks)}</Text>
          </span>
        </button>
      )}
      {tests_fail_on_base !== null && (
        <button className={tests_fail_on_base ? "good" : "warn"} onClick={() => onShow("checks")}>
          <FlaskConical className="check-mark" />
          <span className="cut">
            {tests_fail_on_base
              ? "The new tests fail without this change"
              : "The new tests pass without this change too"}
          </span>
        </button>
      )}
      {ci && ci.state !== "none" && (
        <button onClick={() => onShow("pull_request")}>
          <CiIcon state={ci.state} />
          <span className="cut">{ciStateLabel(ci.state)}</span>
        </button>
      )}
    </div>
  );
}
