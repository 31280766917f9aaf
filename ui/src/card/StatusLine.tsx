import { ChevronRight, CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Text } from "../components/Text";
import type { Status } from "./status";

const ICONS = { good: CircleCheck, info: Info, warn: TriangleAlert, bad: CircleAlert };

/** The most statuses that fit in the line. The Overview has the rest. */
const MAX_SHOWN = 3;

type Props = { statuses: Status[]; onShow?: (status: Status) => void; children?: ReactNode };

/** The card's one line of status. Each part leads to its details, and `children` are buttons for its end. */
export function StatusLine({ statuses, onShow, children }: Props) {
  const tone = statuses[0]?.tone ?? "info";
  const Icon = ICONS[tone];
  return (
    <div className={`status-line ${tone}`}>
      <Icon />
      <p className="statuses" role="status">
        {statuses.slice(0, MAX_SHOWN).map((status, index) => {
          const words = (
            <span className="cut">
              <Text>{status.text}</Text>
            </span>
          );
          return status.place ? (
            <button key={index} title={status.text} onClick={() => onShow?.(status)}>
              {words}
              <ChevronRight />
            </button>
          ) : (
            <span key={index} title={status.text}>
              {words}
            </span>
          );
        })}
      </p>
      {children}
    </div>
  );
}
