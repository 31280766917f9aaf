import { formatCount, formatNumber } from "../format";
import type { DiffFile } from "./blocks";
import { changedLines } from "./folds";

type Props = {
  files: DiffFile[];
  /** How many of them the filter lets through. */
  shown: number;
  /** How many of the version's `total` files are marked as viewed. */
  viewed: number;
  total: number;
};

const outOf = (part: number, whole: number, noun: string) =>
  `${formatNumber(part)} of ${formatCount(whole, noun)}`;

/** Says how much there is to read, and how far the owner has come. */
export function Tally({ files, shown, viewed, total }: Props) {
  const lines = changedLines(files.map(({ change }) => change));
  const toRead = files.reduce(
    (sum, { change, folds }) => sum + (folds?.to_read ?? changedLines([change])),
    0,
  );
  return (
    <span className="tally cut">
      {toRead < lines && (
        <>
          <strong>{outOf(toRead, lines, "line")} to read</strong> ·{" "}
        </>
      )}
      {shown < files.length
        ? `${outOf(shown, files.length, "file")} shown`
        : `${outOf(viewed, total, "file")} viewed`}
    </span>
  );
}
