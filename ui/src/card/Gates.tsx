import { Check, Clock, Minus, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Card, GateName } from "../backend";
import { HooksButton } from "../checks/HooksButton";
import { Age } from "../components/Age";
import { Text } from "../components/Text";
import { gatesWithConfirmations } from "./approval";
import { takesTicks } from "./findingList";
import { RemedyButton } from "./RemedyButton";
import { Section } from "./Section";
import type { RemedyAction } from "./useRemedy";

const GATE_LABELS = { permission: "Permission", target: "Target", checks: "Checks", policy: "Findings" };
const GATE_STYLES = {
  passed: { Icon: Check, tone: "good", label: "Met" },
  attention: { Icon: TriangleAlert, tone: "warn", label: "Needs a look" },
  failed: { Icon: X, tone: "bad", label: "Not met" },
  waiting: { Icon: Clock, tone: "info", label: "Waiting" },
  idle: { Icon: Minus, tone: "idle", label: "Does not apply" },
} as const;

type Props = { card: Card; confirmed: string[]; remedyAction: RemedyAction };

/** The conditions that a push must meet, each with its state and any buttons that fix it. */
export function Gates({ card, confirmed, remedyAction }: Props) {
  if (!card.gates.length || !(takesTicks(card) || card.state === "publishing")) return null;
  const link = { card, remedyAction, variant: "link" } as const;
  const remedies: Partial<Record<GateName, ReactNode>> = {
    // After a refusal, its notice already has these buttons.
    permission: !card.last_refusal && (
      <>
        <RemedyButton {...link} remedy="replace_token" />
        <RemedyButton {...link} remedy="follow_rename" />
      </>
    ),
    target: <RemedyButton {...link} remedy="update_to_target" />,
    checks: <HooksButton card={card} />,
  };
  return (
    <Section title="Checked again when you approve" place="conditions">
      <ul className="gates" aria-label="Conditions">
        {gatesWithConfirmations(card, confirmed).map(({ name, state, text, observed_at }) => {
          const { Icon, tone, label } = GATE_STYLES[state];
          return (
            <li key={name} className={tone}>
              <Icon role="img" aria-hidden={false} aria-label={label} strokeWidth={2.5} />
              <h3>{GATE_LABELS[name]}</h3>
              <p>
                <Text>{text}</Text>
              </p>
              {remedies[name]}
              {observed_at && <Age time={observed_at} suffix=" ago" />}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
