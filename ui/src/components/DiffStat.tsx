import { formatNumber } from "../format";

/** The numbers of added and deleted lines, such as "+12 −3". */
export function DiffStat({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className="counts">
      {additions > 0 && <span className="plus">+{formatNumber(additions)}</span>}
      {deletions > 0 && <span className="minus">−{formatNumber(deletions)}</span>}
    </span>
  );
}
