import type { FileChange } from "../backend";
import { Notice } from "../components/Notice";
import { Text } from "../components/Text";

/** The most file names to list. A longer list would not be read. */
const MAX_LISTED_FILES = 20;

/** Replaces the diff when the store no longer has a version's files. */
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
