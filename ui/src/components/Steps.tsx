import { Check, Circle, CirclePause, LoaderCircle } from "lucide-react";

type Props = {
  label: string;
  steps: string[];
  /** The index of the step that is under way. */
  reached: number;
  /** That step waits for the owner. */
  halted?: boolean;
};

export function Steps({ label, steps, reached, halted = false }: Props) {
  const current = halted ? <CirclePause /> : <LoaderCircle className="spin" />;
  return (
    <ol className="progress" aria-label={label} aria-live="polite">
      {steps.map((words, index) => (
        <li
          key={index}
          className={index > reached ? "muted" : undefined}
          aria-current={index === reached && "step"}
        >
          {index < reached ? <Check className="plus" /> : index === reached ? current : <Circle />}
          {words}
        </li>
      ))}
    </ol>
  );
}
