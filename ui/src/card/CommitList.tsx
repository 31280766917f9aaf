import type { CommitLine } from "../backend";
import { Text } from "../components/Text";
import { shortOid } from "../format";

type Props = { label: string; commits: CommitLine[]; unlisted?: number };

/** Lists commits. `unlisted` is the number of further commits that are only counted. */
export function CommitList({ label, commits, unlisted = 0 }: Props) {
  return (
    <ul aria-label={label}>
      {commits.map((commit) => (
        <li key={commit.oid}>
          <code className="muted">{shortOid(commit.oid)}</code> <Text>{commit.subject}</Text>{" "}
          <span className="muted">
            · <Text>{commit.author}</Text>
          </span>
        </li>
      ))}
      {unlisted > 0 && <li className="muted">and {unlisted} more</li>}
    </ul>
  );
}
