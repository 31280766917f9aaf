import { ArrowDownFromLine, ArrowUpFromLine, UnfoldVertical } from "lucide-react";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { rangeLength, type BlockOf } from "./blocks";
import { languageOf } from "./colour/languages";
import { useDiff } from "./context";
import { MAX_VISIBLE_ROWS, type RowRange } from "./rows";

const EXPAND_STEP = 20;

/** Limits a range to the number of rows that can be expanded at once. */
export const capRange = ([from, to]: RowRange): RowRange => [from, Math.min(to, from + MAX_VISIBLE_ROWS)];

/** Stands in for hidden rows, with buttons to expand them. */
export function GapBlock({ block }: { block: BlockOf<"gap"> }) {
  const { open } = useDiff();
  const { file, rows, lines, hidesChanges, heading, last } = block;
  const [from, to] = rows;
  // Show the enclosing declaration only for code. In prose, any line would be taken for one.
  const isCode = ![null, "markdown"].includes(languageOf(file.change.path));
  const stepwise = rangeLength(rows) > EXPAND_STEP && !hidesChanges;
  return (
    <div className="gap">
      <span className="steps">
        {stepwise && from > 0 && (
          <button
            aria-label="Show the next lines"
            title={`Show the next ${EXPAND_STEP} lines`}
            onClick={() => open(file, [from, from + EXPAND_STEP])}
          >
            <ArrowDownFromLine />
          </button>
        )}
        {stepwise && !last && (
          <button
            aria-label="Show the lines before"
            title={`Show the ${EXPAND_STEP} lines before`}
            onClick={() => open(file, [to - EXPAND_STEP, to])}
          >
            <ArrowUpFromLine />
          </button>
        )}
      </span>
      <button title="Show them" onClick={() => open(file, capRange(rows))}>
        <UnfoldVertical />
        {hidesChanges
          ? `${formatCount(lines, "more row")}, with changes among them`
          : formatCount(lines, "unchanged line")}
      </button>
      {heading && isCode && (
        <code className="cut">
          <Text>{heading}</Text>
        </code>
      )}
    </div>
  );
}
