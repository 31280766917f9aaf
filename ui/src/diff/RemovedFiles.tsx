import type { FileChange } from "../backend";
import { Notice } from "../components/Notice";
import { Text } from "../components/Text";

/** More would only be scrolled past. */
const MAX_NAMED = 20;

/** What stands in the diff's place once the store no longer has a version's files. */
export function RemovedFiles({ why, files }: { why: string; files: FileChange[] }) {
  const named = files.slice(0, MAX_NAMED).map(({ path }) => path);
  return (
    <div className="removed-files">
      <Notice tone="info" title={why}>
        <code>
          <Text>{named.join(", ") + (files.length > MAX_NAMED ? ", …" : "")}</Text>
        </code>
      </Notice>
    </div>
  );
}
