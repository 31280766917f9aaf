import { useState } from "react";
import type { Card, Check } from "../backend";
import { Section } from "../card/Section";
import { Text } from "../components/Text";
import { CheckIcon } from "./CheckIcon";
import { CheckPanel } from "./CheckPanel";
import { failedRequiredCheck, isCheckInProgress } from "./status";

/** Returns the check whose output is shown until the owner picks one: the one that they are most likely to want. */
const mostTelling = (checks: Check[]) =>
  failedRequiredCheck(checks) ??
  checks.find(isCheckInProgress) ??
  checks.find(({ state }) => state !== "passed") ??
  checks.find(({ evidence }) => evidence?.tests === "fail");

/** A card's checks as one row of buttons, with the output of one of them below. */
export function CardChecks({ card: { checks, proposal_id, state } }: { card: Card }) {
  // Undefined until the owner picks a check, and null once they close it.
  const [openName, setOpenName] = useState<string | null>();
  const openCheck =
    openName === undefined ? mostTelling(checks) : checks.find(({ name }) => name === openName);
  if (!checks.length) return null;
  return (
    <Section title="Checks" place="checks">
      <div className="card-checks">
        <div className="check-chips">
          {checks.map((check) => (
            <button
              key={check.name}
              aria-expanded={check === openCheck}
              onClick={() => setOpenName(check === openCheck ? null : check.name)}
            >
              <CheckIcon state={check.state} />
              <Text>{check.name}</Text>
              {!check.required && <span className="muted">optional</span>}
              {check.waiver && <span className="muted">waived</span>}
            </button>
          ))}
        </div>
        {openCheck && (
          <CheckPanel
            key={openCheck.name}
            check={openCheck}
            subject={{ on: "card", proposal_id, name: openCheck.name }}
            runnable={state === "pending"}
          />
        )}
      </div>
    </Section>
  );
}
