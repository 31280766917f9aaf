import { ChevronDown, ChevronRight, MessageSquare } from "lucide-react";
import type { Status } from "../backend";
import { Counts } from "../components/Counts";
import { scrolling } from "../components/scrolling";
import { Text } from "../components/Text";
import { count } from "../words";
import type { File } from "./blocks";
import { useDiff } from "./context";
import { isCrlf } from "./Lines";

const STATUS: Record<Status, string> = {
  added: "New file",
  deleted: "Deleted",
  renamed: "Renamed",
  modified: "",
};

export function FileHeading({ file }: { file: File }) {
  const { isViewed, setViewed, collapse, controls } = useDiff();
  const { change, collapsed, notes } = file;
  const viewed = isViewed(file);
  const name = change.path.lastIndexOf("/") + 1;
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
      <h2 ref={scrolling} title={change.path}>
        <code>
          <span className="muted">
            <Text oneLine>{change.path.slice(0, name)}</Text>
          </span>
          <span>
            <Text oneLine>{change.path.slice(name)}</Text>
          </span>
        </code>
      </h2>
      {notes.length > 0 && (
        <span className="note-count" title={count(notes.length, "comment")}>
          <MessageSquare /> {notes.length}
        </span>
      )}
      {isCrlf(file) && <span>CRLF</span>}
      <span>{STATUS[change.status]}</span>
      <Counts {...change} />
      {controls(file)}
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
