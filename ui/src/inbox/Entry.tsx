import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useEffect, useRef } from "react";
import { backend, type ChangeSetId } from "../backend";
import { Age } from "../components/Age";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import type { CardStatus } from "./groups";

type Props = {
  title: string;
  facts: string[];
  /** When it began to wait. */
  since?: string | undefined;
  status: CardStatus;
  current: boolean;
  /** The change set that its dismiss button takes off the list. Without one, it has no such button. */
  dismisses?: ChangeSetId | undefined;
  onOpen: () => void;
};

/** One item of the inbox's list. */
export function Entry({ title, facts, since, status: { label, tone }, current, dismisses, onOpen }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (current) button.current?.scrollIntoView({ block: "nearest" });
  }, [current]);
  const dismiss = useMutation({ mutationFn: backend.dismiss });
  return (
    <div className="entry-row">
      <button ref={button} className="entry" aria-current={current} onClick={onOpen}>
        <span className="entry-title">
          <Text>{title}</Text>
        </span>
        <span className="entry-facts">
          <span>
            {facts.map((fact, index) => (
              <span key={index} className="cut">
                <Text>{fact}</Text>
              </span>
            ))}
            {since && (
              <span className="cut">
                <Age time={since} />
              </span>
            )}
          </span>
          <span className={tone ? `pill ${tone}` : "entry-state"}>{label}</span>
        </span>
      </button>
      {dismisses && (
        <button
          className="dismiss"
          aria-label={`Dismiss ${title}`}
          title="Dismiss. Search still finds it."
          onClick={() => dismiss.mutate(dismisses)}
        >
          <X />
        </button>
      )}
      <ErrorNotice error={dismiss.error} />
    </div>
  );
}
