import { Check, Circle, CirclePause, LoaderCircle } from "lucide-react";

type Props = {
  label: string;
  steps: string[];
  /** The index of the step in progress. */
  currentIndex: number;
  /** Whether the current step is waiting for the owner. */
  paused?: boolean;
};

/** A progress indicator that shows each step as done, current or still to come. */
export function Steps({ label, steps, currentIndex, paused = false }: Props) {
  function renderIcon(index: number) {
    if (index < currentIndex) return <Check className="plus" />;
    if (index > currentIndex) return <Circle />;
    return paused ? <CirclePause /> : <LoaderCircle className="spin" />;
  }
  return (
    <ol className="progress" aria-label={label} aria-live="polite">
      {steps.map((step, index) => (
        <li
          key={index}
          className={index > currentIndex ? "muted" : undefined}
          aria-current={index === currentIndex && "step"}
        >
          {renderIcon(index)}
          {step}
        </li>
      ))}
    </ol>
  );
}
