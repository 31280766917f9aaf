import { Fragment, memo, useEffect, type CSSProperties } from "react";
import type { MovedEdit, Row, Side } from "../backend";
import { Text } from "../components/Text";
import { RowButtons } from "../editing/RowButtons";
import { rowPairs, runsOf, type BlockOf, type DiffFile, type InlineComment } from "./blocks";
import { useSyntaxTokens, type Token } from "./colour/useSyntaxTokens";
import { useDiff } from "./context";
import { selectedRows } from "./cursor";
import { hasOnlyMode } from "./describe";
import { highlightRow } from "./highlight";
import { useRows } from "./queries";
import { runsIn, type RowRange } from "./rows";

const SIGNS = { context: "", added: "+", removed: "−" };
const MAX_HANGING_INDENT = 12;
/** Matches a character in one of Unicode's right-to-left blocks. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

const classNames = (...names: (string | false | null)[]) => names.filter(Boolean).join(" ");

/** Renders a block of diff lines, unified or side by side, with their inline comments. */
export function LinesBlock({ block, onRendered }: { block: BlockOf<"lines">; onRendered: () => void }) {
  const { source, cursor, query, split, acceptsComment, actionsFor } = useDiff();
  const { file, rows, rightRows } = block;
  const { path, old_path, old: oldEntry, new: newEntry } = file.change;
  const { loaded, rowAt } = useRows(source, file, rightRows ? [rows, rightRows] : [rows]);
  const hasRemovals = runsIn(runsOf(file), rows).some((run) => run.kind === "removed");
  const syntaxTokens = {
    new: useSyntaxTokens(source.repository_id, path, loaded && !block.long ? newEntry : null),
    old: useSyntaxTokens(
      source.repository_id,
      old_path ?? path,
      loaded && hasRemovals && !block.long ? oldEntry : null,
    ),
  };
  useEffect(onRendered, [onRendered, loaded]);

  const fileCursor = cursor?.path === path ? cursor : null;
  const selection = fileCursor && selectedRows(fileCursor);

  /** Renders one row. `column` is its side in a split view, and null in a unified one. */
  function renderCell(index: number | null, column: Side | null) {
    if (index === null) return <div key={column} className="line vacant" />;
    const row = withMovedWords(file, rowAt(index));
    const textSide = row?.kind === "removed" ? "old" : "new";
    const side = column ?? textSide;
    const coversRow = ({ anchor }: InlineComment) => {
      if (!anchor || (column !== null && column !== anchor.side)) return false;
      const line = row?.[anchor.side];
      return line && line >= anchor.start && line <= anchor.end;
    };
    const inCursorColumn = column === null || fileCursor?.side === column;
    // An unchanged row appears in both columns, and only one of them shows the cursor.
    const hasCursor = index === fileCursor?.row && (inCursorColumn || row?.kind !== "context");
    const isSelected = selection !== null && index >= selection[0] && index < selection[1] && inCursorColumn;
    const stateClasses = classNames(
      hasCursor && "cursor",
      isSelected && "selected",
      [...file.comments, ...file.annotations].some(coversRow) && "noted",
      block.long && "long",
      row !== undefined && isFolded(file, row) && "mechanical",
    );
    const lineNumber = row?.[textSide] ?? 0;
    return (
      <Line
        key={column}
        index={index}
        row={row}
        side={side}
        bothNumbers={!split}
        stateClasses={stateClasses}
        tokens={syntaxTokens[textSide]?.[lineNumber - 1]}
        query={query}
        ending={row ? lineEndingLabel(file, row) : null}
        commentable={acceptsComment(file, side)}
      />
    );
  }

  // The buttons act on the selection if that ends here, and otherwise on this part of the hunk.
  const pairs = rowPairs(block);
  const cursorPair = pairs.findIndex((pair) => fileCursor && pair.includes(fileCursor.row));
  const hunkRows: RowRange = rightRows && rightRows[1] > rightRows[0] ? rightRows : rows;
  const isChange = runsIn(runsOf(file), hunkRows)[0]?.kind !== "context";
  const actedOn = selection && cursorPair >= 0 ? selection : isChange && hunkRows;

  return pairs.map((pair, pairIndex) => {
    const [left = null, right = null] = pair;
    const comments = [...new Set(pair)].flatMap((row) =>
      row === null ? [] : (block.comments.get(row) ?? []),
    );
    return (
      <Fragment key={left ?? right}>
        {actedOn && pairIndex === Math.max(cursorPair, 0) && (
          <RowButtons actions={actionsFor(file, actedOn)} />
        )}
        {rightRows ? (
          <div className="pair">{[renderCell(left, "old"), renderCell(right, "new")]}</div>
        ) : (
          renderCell(left, null)
        )}
        {comments.length > 0 && <InlineComments comments={comments} />}
      </Fragment>
    );
  });
}

/** Whether a changed row belongs to a fold, and is only shown because that is open. */
function isFolded({ folds }: DiffFile, row: Row): boolean {
  const side = row.kind === "removed" ? "old" : "new";
  const line = row[side] ?? 0;
  return folds?.folds.some((fold) => fold.side === side && fold.start <= line && line <= fold.end) ?? false;
}

/** Marks the words of an added line that were changed while its code moved. */
function withMovedWords({ folds }: DiffFile, row: Row | undefined): Row | undefined {
  if (row?.kind !== "added") return row;
  const marked = folds?.edits.flatMap(({ now }) => now).find(({ line }) => line === row.new);
  return marked ? { ...row, spans: marked.spans } : row;
}

/** The lines that moved code had at its old place, and no longer has. They are rows of that place, so they take no comments here. */
export function MovedEditBlock({ edit }: { edit: MovedEdit }) {
  const { query, split } = useDiff();
  return edit.was.map(({ line, spans }) => (
    <Line
      key={line}
      index={undefined}
      row={{ kind: "removed", old: null, new: null, continues: false, spans, ending: "lf" }}
      side="old"
      bothNumbers={!split}
      stateClasses=""
      tokens={undefined}
      query={query}
      ending="before the move"
      commentable={false}
    />
  ));
}

export function InlineComments({ comments }: { comments: InlineComment[] }) {
  return (
    <div className="notes">
      {comments.map(({ key, anchor, content }) => (
        <div key={key} data-under={anchor?.side}>
          {content}
        </div>
      ))}
    </div>
  );
}

/** Whether a file uses CRLF throughout. Its heading then says so once, in place of a label on each line. */
export function isCrlf({ outline }: DiffFile): boolean {
  const endings = outline?.view.kind === "rows" ? [outline.view.old.endings, outline.view.new.endings] : [];
  return endings.includes("crlf") && endings.every((each) => each === "crlf" || each === null);
}

function lineEndingLabel(file: DiffFile, { ending, kind }: Row): string | null {
  if (kind === "context") return null;
  if (ending === "crlf") return isCrlf(file) ? null : "CRLF";
  return ending === "none" && !hasOnlyMode("symlink", file.change) ? "No newline at end of file" : null;
}

/**
 * Returns the style that indents a wrapped line's continuation under its own start. Lines with tabs get
 * none, because an indent would move the tab stops.
 */
function hangingIndent(row: Row | undefined): CSSProperties | undefined {
  const text = row?.spans.map((span) => span.text).join("") ?? "";
  const columns = Math.min(text.search(/[^ ]|$/), MAX_HANGING_INDENT) + 2;
  if (!row || row.continues || row.ending === "continued" || text.includes("\t")) return undefined;
  return { paddingLeft: `${columns}ch`, textIndent: `-${columns}ch` };
}

type LineProps = {
  index: number | undefined;
  /** The row's content, or undefined while it loads. */
  row: Row | undefined;
  side: Side;
  /** Whether to show both the old and the new line number. */
  bothNumbers: boolean;
  stateClasses: string;
  tokens: Token[] | undefined;
  query: string;
  ending: string | null;
  commentable: boolean;
};

/**
 * One line of the diff. It has no mouse handlers: the list handles those for all lines, and identifies each
 * by its data attributes.
 */
const Line = memo(function Line({
  index,
  row,
  side,
  bothNumbers,
  stateClasses,
  tokens,
  query,
  ending,
  commentable,
}: LineProps) {
  const renderNumber = (side: Side) => <span className="number">{row?.continues ? null : row?.[side]}</span>;
  const segments = highlightRow(row?.spans ?? [], tokens ?? [], query);
  return (
    <div className={`line mono ${row?.kind ?? "loading"} ${stateClasses}`} data-row={index} data-side={side}>
      {bothNumbers && renderNumber("old")}
      {renderNumber(bothNumbers ? "new" : side)}
      <span className="sign">
        {row && !row.continues && SIGNS[row.kind]}
        {row && commentable && (
          <button tabIndex={-1} aria-label={`Comment on ${side} line ${row[side] ?? 0}`} />
        )}
      </span>
      <span className="code" style={hangingIndent(row)}>
        <span className="text">
          {segments.map(({ text, changed, colour, matched }, segmentIndex) => (
            <span
              key={segmentIndex}
              className={classNames(
                changed && "changed",
                matched && "found",
                colour && `as-${colour}`,
                RIGHT_TO_LEFT.test(text) && "from-right",
              )}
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
