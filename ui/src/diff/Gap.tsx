import { ArrowDownFromLine, ArrowUpFromLine, UnfoldVertical } from "lucide-react";
import { Text } from "../components/Text";
import { count } from "../words";
import { length, type BlockOf } from "./blocks";
import { languageOf } from "./colour/languages";
import { useDiff } from "./context";
import { MOST_ROWS, type Range } from "./runs";

const STEP = 20;

export const allOf = ([from, to]: Range): Range => [from, Math.min(to, from + MOST_ROWS)];

/** Rows that are left out, and the ways to show them. */
export function Gap({ block }: { block: BlockOf<"gap"> }) {
  const { open } = useDiff();
  const { file, rows, lines, changes, heading, last } = block;
  const [from, to] = rows;
  // In prose, the line that passes for a declaration is any line.
  const isCode = ![null, "markdown"].includes(languageOf(file.change.path));
  const stepwise = length(rows) > STEP && !changes;
  return (
    <div className="gap">
      <span className="steps">
        {stepwise && from > 0 && (
          <button
            aria-label="Show the next lines"
            title={`Show the next ${STEP} lines`}
            onClick={() => open(file, [from, from + STEP])}
          >
            <ArrowDownFromLine />
          </button>
        )}
        {stepwise && !last && (
          <button
            aria-label="Show the lines before"
            title={`Show the ${STEP} lines before`}
            onClick={() => open(file, [to - STEP, to])}
          >
            <ArrowUpFromLine />
          </button>
        )}
      </span>
      <button title="Show them" onClick={() => open(file, allOf(rows))}>
        <UnfoldVertical />
        {changes ? `${count(lines, "more row")}, with changes among them` : count(lines, "unchanged line")}
      </button>
      {heading && isCode && (
        <code className="cut">
          <Text>{heading}</Text>
        </code>
      )}
    </div>
  );
}
