import { ChevronDown, ChevronRight, MessageSquare } from "lucide-react";
import type { Status } from "../backend";
import { DiffStat } from "../components/DiffStat";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import type { DiffFile } from "./blocks";
import { useDiff } from "./context";
import { isCrlf } from "./LinesBlock";

const STATUS_LABELS: Record<Status, string> = {
  added: "New file",
  deleted: "Deleted",
  renamed: "Renamed",
  modified: "",
};

export function FileHeading({ file }: { file: DiffFile }) {
  const { isViewed, setViewed, collapse, renderControls } = useDiff();
  const { change, collapsed, comments } = file;
  const viewed = isViewed(file);
  const nameStart = change.path.lastIndexOf("/") + 1;
  return (
    <div className="file-heading">
      <button
        className="icon"
        aria-label={`${collapsed ? "Expand" : "Collapse"} ${change.path}`}
        aria-expanded={!collapsed}
        onClick={() => collapse(file, !collapsed)}
      >
        {collapsed ? <ChevronRight /> : <ChevronDown />}
      </button>
      <h2 title={change.path}>
        <code>
          <span className="muted">
            <Text oneLine>{change.path.slice(0, nameStart)}</Text>
          </span>
          <span>
            <Text oneLine>{change.path.slice(nameStart)}</Text>
          </span>
        </code>
      </h2>
      {comments.length > 0 && (
        <span className="note-count" title={formatCount(comments.length, "comment")}>
          <MessageSquare /> {comments.length}
        </span>
      )}
      {isCrlf(file) && <span>CRLF</span>}
      <span>{STATUS_LABELS[change.status]}</span>
      <DiffStat {...change} />
      {renderControls(file)}
      {viewed !== null && (
        <label>
          <input
            type="checkbox"
            aria-label={`Viewed ${change.path}`}
            checked={viewed}
            onChange={() => setViewed(file, !viewed)}
          />
          Viewed
        </label>
      )}
    </div>
  );
}
