import { useState } from "react";
import type { Card } from "../backend";
import { Text } from "../components/Text";
import { CheckMark } from "./CheckMark";
import { CheckPanel } from "./CheckPanel";
import { barring } from "./standing";

/** One row, whose height stays as results arrive. The owner alone opens and closes the output below it. */
export function CardChecks({ card: { checks, proposal_id, state } }: { card: Card }) {
  const [name, open] = useState(barring(checks)?.name);
  const opened = checks.find((check) => check.name === name);
  if (!checks.length) return null;
  return (
    <section className="card-checks" aria-label="Checks">
      <div className="check-chips">
        {checks.map((check) => (
          <button
            key={check.name}
            aria-expanded={check === opened}
            onClick={() => open(check === opened ? undefined : check.name)}
          >
            <CheckMark state={check.state} />
            <Text>{check.name}</Text>
            {!check.required && <span className="muted">optional</span>}
          </button>
        ))}
      </div>
      {opened && (
        <CheckPanel
          key={opened.name}
          check={opened}
          subject={{ on: "card", proposal_id, name: opened.name }}
          runnable={state === "pending"}
        />
      )}
    </section>
  );
}
