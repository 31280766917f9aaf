import { FlaskConical } from "lucide-react";
import { useState } from "react";
import type { Card } from "../backend";
import { Text } from "../components/Text";
import { CheckIcon } from "./CheckIcon";
import { CheckPanel } from "./CheckPanel";
import { failedRequiredCheck } from "./status";

/**
 * A card's checks as one row of buttons. A new result never opens or closes the output below the row, so
 * the layout does not shift.
 */
export function CardChecks({ card: { checks, proposal_id, state, tests_fail_on_base } }: { card: Card }) {
  const [openName, setOpenName] = useState(failedRequiredCheck(checks)?.name);
  const openCheck = checks.find((check) => check.name === openName);
  if (!checks.length) return null;
  return (
    <section className="card-checks" aria-label="Checks">
      <div className="check-chips">
        {checks.map((check) => (
          <button
            key={check.name}
            aria-expanded={check === openCheck}
            onClick={() => setOpenName(check === openCheck ? undefined : check.name)}
          >
            <CheckIcon state={check.state} />
            <Text>{check.name}</Text>
            {!check.required && <span className="muted">optional</span>}
            {check.waiver && <span className="muted">waived</span>}
          </button>
        ))}
        {tests_fail_on_base !== null && (
          <p className={`evidence ${tests_fail_on_base ? "good" : "warn"}`}>
            <FlaskConical className="check-mark" />
            {tests_fail_on_base
              ? "The new tests fail without this change"
              : "The new tests pass without this change too"}
          </p>
        )}
      </div>
      {openCheck && (
        <CheckPanel
          key={openCheck.name}
          check={openCheck}
          subject={{ on: "card", proposal_id, name: openCheck.name }}
          runnable={state === "pending"}
        />
      )}
    </section>
  );
}
