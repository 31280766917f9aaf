import type { FileChange } from "../backend";
import { Notice } from "../components/Notice";
import { Text } from "../components/Text";

/** More would only be scrolled past. */
const MAX_LISTED_FILES = 20;

/** What stands in the diff's place once the store no longer has a version's files. */
export function RemovedFiles({ reason, files }: { reason: string; files: FileChange[] }) {
  const listed = files.slice(0, MAX_LISTED_FILES).map(({ path }) => path);
  return (
    <div className="removed-files">
      <Notice tone="info" title={reason}>
        <code>
          <Text>{listed.join(", ") + (files.length > MAX_LISTED_FILES ? ", …" : "")}</Text>
        </code>
      </Notice>
    </div>
  );
}
