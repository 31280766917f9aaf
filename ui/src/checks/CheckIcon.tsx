import { Ban, Check, Clock, LoaderCircle, ShieldOff, TimerOff, X } from "lucide-react";
import type { CheckState } from "../backend";

const CHECK_STYLES = {
  queued: { Icon: Clock, tone: "", label: "Queued" },
  running: { Icon: LoaderCircle, tone: "info spin", label: "Running" },
  passed: { Icon: Check, tone: "good", label: "Passed" },
  failed: { Icon: X, tone: "bad", label: "Failed" },
  timed_out: { Icon: TimerOff, tone: "bad", label: "Out of time" },
  cancelled: { Icon: Ban, tone: "warn", label: "Cancelled" },
  no_sandbox: { Icon: ShieldOff, tone: "warn", label: "No sandbox" },
} as const;

export const checkStateLabel = (state: CheckState) => CHECK_STYLES[state].label;

export function CheckIcon({ state }: { state: CheckState }) {
  const { Icon, tone, label } = CHECK_STYLES[state];
  return (
    <Icon
      className={`check-mark ${tone}`}
      role="img"
      aria-hidden={false}
      aria-label={label}
      strokeWidth={2.5}
    />
  );
}
