import type { Replacement } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { useDiff } from "./context";

export function ReplacedText({ replacement: { from, to } }: { replacement: Replacement }) {
  return (
    <span className="replaced">
      <code className="was">
        <Text oneLine>{from}</Text>
      </code>{" "}
      →{" "}
      {to ? (
        <code className="now">
          <Text oneLine>{to}</Text>
        </code>
      ) : (
        "nothing"
      )}
    </span>
  );
}

/** Says, under the one line that shows a replacement, how often and where else it is made. */
export function ReplacementNote({ replacement }: { replacement: Replacement }) {
  const { folds, showLine } = useDiff();
  const { places } = replacement;
  const total = places.reduce((sum, { count }) => sum + count, 0);
  return (
    <details className="replacement-note">
      <summary>
        <ReplacedText replacement={replacement} /> {formatCount(total, "time")} in{" "}
        {formatCount(places.length, "file")}
        {replacement.in_strings && <strong>, inside strings</strong>}
      </summary>
      <ul>
        {places.map(({ file, line, count }) => {
          const path = folds?.paths[file] ?? "";
          return (
            <li key={file}>
              <Button variant="link" onClick={() => showLine({ path, side: "new", line })}>
                <Text oneLine>{`${path}:${line}`}</Text>
              </Button>{" "}
              {formatCount(count, "time")}
            </li>
          );
        })}
      </ul>
    </details>
  );
}
