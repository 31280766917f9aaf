import { Fragment, memo, useEffect, type CSSProperties } from "react";
import type { Row, Side } from "../backend";
import { Text } from "../components/Text";
import { pairs, runsOf, type BlockOf, type File, type Note } from "./blocks";
import { useColours, type Token } from "./colour/colour";
import { useDiff } from "./context";
import { selected } from "./cursor";
import { paint } from "./paint";
import { useRows } from "./reading";
import { isOnly } from "./remarks";
import { runsIn } from "./runs";

const SIGNS = { context: "", added: "+", removed: "−" };
const DEEPEST_INDENT = 12;
/** The blocks of Unicode whose scripts are written from the right. */
const FROM_RIGHT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

export function Lines({ block, onDrawn }: { block: BlockOf<"lines">; onDrawn: () => void }) {
  const { source, cursor, query, split, takesComment } = useDiff();
  const { file, rows, beside } = block;
  const { path, old_path, old, new: now } = file.change;
  const { loaded, rowAt } = useRows(source, file, beside ? [rows, beside] : [rows]);
  const removes = runsIn(runsOf(file), rows).some((run) => run.kind === "removed");
  const colours = {
    new: useColours(source.repository_id, path, loaded && !block.long ? now : null),
    old: useColours(source.repository_id, old_path ?? path, loaded && removes && !block.long ? old : null),
  };
  useEffect(onDrawn, [onDrawn, loaded]);

  const own = cursor?.path === path ? cursor : null;
  const [from, to] = own ? selected(own) : [0, 0];

  function cell(index: number | null, column: Side | null) {
    const row = index === null ? undefined : rowAt(index);
    if (index === null) return <div key={column} className="line vacant" />;
    const side = column ?? (row?.kind === "removed" ? "old" : "new");
    const text = row?.kind === "removed" ? "old" : "new";
    const noted = ({ at }: Note) => {
      const line = at && (column === null || column === at.side) && row?.[at.side];
      return line && line >= at.start && line <= at.end;
    };
    const onSide = column === null || row?.kind !== "context" || own?.side === column;
    const state = [
      index === own?.row && onSide && "cursor",
      index >= from && index < to && (column === null || own?.side === column) && "selected",
      file.notes.some(noted) && "noted",
      block.long && "long",
    ];
    return (
      <Line
        key={column}
        index={index}
        row={row}
        side={side}
        both={!split}
        state={state.filter(Boolean).join(" ")}
        tokens={colours[text]?.[(row?.[text] ?? 0) - 1]}
        query={query}
        ending={row ? endingOf(file, row) : null}
        commentable={takesComment(file, side)}
      />
    );
  }

  return pairs(block).map((pair) => {
    const [left = null, right = null] = pair;
    const notes = [...new Set(pair)].flatMap((row) => (row === null ? [] : (block.notes.get(row) ?? [])));
    return (
      <Fragment key={left ?? right}>
        {beside ? <div className="pair">{[cell(left, "old"), cell(right, "new")]}</div> : cell(left, null)}
        {notes.length > 0 && <Notes notes={notes} />}
      </Fragment>
    );
  });
}

export function Notes({ notes }: { notes: Note[] }) {
  return (
    <div className="notes">
      {notes.map(({ key, at, content }) => (
        <div key={key} data-under={at?.side}>
          {content}
        </div>
      ))}
    </div>
  );
}

/** A file that is CRLF throughout says so once, in its heading. */
export function isCrlf({ outline }: File): boolean {
  const endings = outline?.view.kind === "rows" ? [outline.view.old.endings, outline.view.new.endings] : [];
  return endings.includes("crlf") && endings.every((each) => each === "crlf" || each === null);
}

function endingOf(file: File, { ending, kind }: Row): string | null {
  if (kind === "context") return null;
  if (ending === "crlf") return isCrlf(file) ? null : "CRLF";
  return ending === "none" && !isOnly("symlink", file.change) ? "No newline at end of file" : null;
}

/** Wrapped text goes on under its own start. Tabs are left alone, since an indent moves their stops. */
function hanging(row: Row | undefined): CSSProperties | undefined {
  const text = row?.spans.map((span) => span.text).join("") ?? "";
  const columns = Math.min(text.search(/[^ ]|$/), DEEPEST_INDENT) + 2;
  if (!row || row.continues || row.ending === "continued" || text.includes("\t")) return undefined;
  return { paddingLeft: `${columns}ch`, textIndent: `-${columns}ch` };
}

type LineProps = {
  index: number;
  /** Undefined while it loads. */
  row: Row | undefined;
  side: Side;
  /** It has the numbers of both sides. */
  both: boolean;
  state: string;
  tokens: Token[] | undefined;
  query: string;
  ending: string | null;
  commentable: boolean;
};

/** The list hears the pointer for all lines, and knows each by its data attributes. */
const Line = memo(function Line({
  index,
  row,
  side,
  both,
  state,
  tokens,
  query,
  ending,
  commentable,
}: LineProps) {
  const number = (side: Side) => <span className="number">{row?.continues ? null : row?.[side]}</span>;
  return (
    <div className={`line mono ${row?.kind ?? "loading"} ${state}`} data-row={index} data-side={side}>
      {both && number("old")}
      {number(both ? "new" : side)}
      <span className="sign">
        {row && !row.continues && SIGNS[row.kind]}
        {row && commentable && (
          <button tabIndex={-1} aria-label={`Comment on ${side} line ${row[side] ?? 0}`} />
        )}
      </span>
      <span className="code" style={hanging(row)}>
        <span className="text">
          {paint(row?.spans ?? [], tokens ?? [], query).map(({ text, changed, colour, found }, at) => (
            <span
              key={at}
              className={[
                changed && "changed",
                found && "found",
                colour && `as-${colour}`,
                FROM_RIGHT.test(text) && "from-right",
              ]
                .filter(Boolean)
                .join(" ")}
            >
              <Text>{text}</Text>
            </span>
          ))}
        </span>
        {ending && <span className="ending">{ending}</span>}
      </span>
    </div>
  );
});
