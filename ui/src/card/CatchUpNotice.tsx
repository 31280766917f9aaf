import { useMutation } from "@tanstack/react-query";
import type { CatchUp } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatCount } from "../format";

/** The most file names to list. More would push the command out of view. */
const MAX_LISTED_FILES = 8;

/** Shows the command that brings the agent's checkout up to date after a merge. */
export function CatchUpNotice({ checkout, differing, command }: CatchUp) {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(command) });
  const title = differing.length
    ? `The checkout ${checkout} differs from what was merged, in ${formatCount(differing.length, "file")}.`
    : `The edits in the checkout ${checkout} equal what was merged.`;
  return (
    <Notice tone="info" title={<Text>{title}</Text>}>
      {differing.length > 0 && (
        <code>
          <Text>
            {differing.slice(0, MAX_LISTED_FILES).join(", ") +
              (differing.length > MAX_LISTED_FILES ? ", …" : "")}
          </Text>
        </code>
      )}
      <p>Run this there to catch up{differing.length > 0 && " and keep those edits"}:</p>
      <div className="command">
        <pre>
          <Text>{command}</Text>
        </pre>
        <Button onClick={() => copy.mutate()}>{copy.isSuccess ? "Copied" : "Copy"}</Button>
      </div>
      <ErrorNotice error={copy.error} lead="It was not copied." />
    </Notice>
  );
}
