import { Check, Clock, Minus, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Gate, GateName } from "../backend";
import { Age } from "../components/Age";
import { Text } from "../components/Text";

const GATE_LABELS = { permission: "Permission", target: "Target", checks: "Checks", policy: "Policy" };
const GATE_STYLES = {
  passed: { Icon: Check, tone: "good" },
  attention: { Icon: TriangleAlert, tone: "warn" },
  failed: { Icon: X, tone: "bad" },
  waiting: { Icon: Clock, tone: "info" },
  idle: { Icon: Minus, tone: "idle" },
} as const;

type Props = { gates: Gate[]; remedies: Partial<Record<GateName, ReactNode>> };

/** The conditions that a push must meet, each with its state and any buttons that fix it. */
export function Gates({ gates, remedies }: Props) {
  return (
    <ul className="gates" aria-label="Gates">
      {gates.map(({ name, state, text, observed_at }) => {
        const { Icon, tone } = GATE_STYLES[state];
        return (
          <li key={name} className={tone}>
            <h2>
              <Icon role="img" aria-hidden={false} aria-label={state} strokeWidth={2.5} />
              {GATE_LABELS[name]}
              {observed_at && <Age time={observed_at} suffix=" ago" />}
            </h2>
            <p>
              <Text>{text}</Text>
            </p>
            {remedies[name]}
          </li>
        );
      })}
    </ul>
  );
}
