import { ArrowRightLeft, Replace, UnfoldVertical, WrapText } from "lucide-react";
import type { Move, Side } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { runsOf, type BlockOf, type DiffFile } from "./blocks";
import { useDiff } from "./context";
import { ReplacedText } from "./Replacements";
import { changedRowCount, linesIn, rowsOf } from "./rows";

/** How many replacements a row names. */
const MAX_NAMED = 3;

/** Stands in for mechanical changes: one part of a move, or a stretch of replacements and layout. */
export function FoldedBlock({ block }: { block: BlockOf<"folded"> }) {
  const { open, folds } = useDiff();
  const { file, rows, parts } = block;
  const [first] = parts;
  const move = first?.kind.kind === "moved" ? folds?.moves[first.kind.index] : undefined;
  const indexes = parts.flatMap(({ kind }) => (kind.kind === "replaced" ? kind.replacements : []));
  const replacements = [...new Set(indexes)].flatMap((index) => folds?.replacements[index] ?? []);
  const hasLayout = parts.some(({ kind }) => kind.kind === "layout");
  const count = formatCount(changedRowCount(runsOf(file), rows), move ? "line" : "changed line");
  const Icon = move ? ArrowRightLeft : replacements.length ? Replace : WrapText;
  const side = first?.side ?? "new";
  return (
    <div className={`folded ${move ? `moved-${side}` : ""}`}>
      <span className="where">
        {linesIn(runsOf(file), move ? side : "new", [first?.rows[0] ?? 0, rows[1]])?.start}
      </span>
      <Icon />
      <span className="cut">
        {move && <MoveWords file={file} move={move} side={side} count={count} />}
        {!move && `${count}: `}
        {replacements.slice(0, MAX_NAMED).map((replacement, index) => (
          <span key={index}>
            {index > 0 && ", "}
            <ReplacedText replacement={replacement} />
          </span>
        ))}
        {replacements.length > MAX_NAMED && ` and ${replacements.length - MAX_NAMED} more replacements`}
        {hasLayout && (replacements.length ? ", and layout" : "only the layout changes")}
      </span>
      <button
        aria-label={`Unfold ${count}`}
        title="Show these lines"
        onClick={() => open(file, ...rowsOf(parts))}
      >
        <UnfoldVertical /> Unfold
      </button>
    </div>
  );
}

type MoveProps = { file: DiffFile; move: Move; side: Side; count: string };

function MoveWords({ file, move: { from, to, name, edits, indent }, side, count }: MoveProps) {
  const { folds, showLine } = useDiff();
  const other = side === "old" ? to : from;
  const path = folds?.paths[other.file] ?? "";
  return (
    <>
      {count} moved {side === "old" ? "to" : "from"}{" "}
      <Button
        variant="link"
        onClick={() => showLine({ path, side: side === "old" ? "new" : "old", line: other.line })}
      >
        <Text oneLine>{path === file.change.path ? `line ${other.line}` : `${path}:${other.line}`}</Text>
      </Button>
      {indent !== 0 && `, indented ${Math.abs(indent)} ${indent > 0 ? "more" : "less"}`}
      {edits > 0 && side === "old" && `, with ${formatCount(edits, "edit")} shown there`}:{" "}
      <code>
        <Text oneLine>{name}</Text>
      </code>
    </>
  );
}
