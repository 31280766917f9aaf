import { ListFilter, LoaderCircle } from "lucide-react";
import { useCallback, useImperativeHandle, useMemo, useRef, useState, type Ref } from "react";
import { flushSync } from "react-dom";
import type { Card, Side } from "../backend";
import { baseName } from "../card/wording";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { LeaveOutButton } from "../feedback/LeaveOutButton";
import { acceptsComments } from "../feedback/useComments";
import { formatCount } from "../format";
import { useShortcut } from "../keys/useShortcut";
import { layoutBlocks, runsOf, type DiffFile } from "./blocks";
import { DiffContext, type DiffState } from "./context";
import { cursorAt, HEADING_ROW, selectedLines, type Cursor } from "./cursor";
import { DiffList } from "./DiffList";
import { DiffSearch } from "./DiffSearch";
import { FileTree, type MarkCurrent } from "./FileTree";
import { useComparisonSince, useDiffError } from "./queries";
import { RemovedFiles } from "./RemovedFiles";
import { contextAround, rowOfLine } from "./rows";
import { SincePicker } from "./SincePicker";
import { Toolbar } from "./Toolbar";
import { useDiffFiles } from "./useDiffFiles";
import { useDiffOptions } from "./useDiffOptions";
import { useInlineComments } from "./useInlineComments";
import { useViewed } from "./useViewed";

/** Switches to the whole change and scrolls to a file, or to a line on the file's new side. */
export type ShowFile = (path: string, line?: number | null) => void;

type Props = {
  card: Card;
  /** The earlier version to compare with, or null for the whole change. */
  since: number | null;
  onSince: (since: number | null) => void;
  ref: Ref<ShowFile>;
};

/** A card's file tree and diff, with their toolbar. */
export function DiffViewer(props: Props) {
  const { files_removed, files } = props.card;
  return files_removed ? <RemovedFiles reason={files_removed} files={files} /> : <StoredDiff {...props} />;
}

function StoredDiff({ card, since, onSince, ref }: Props) {
  const options = useDiffOptions();
  const { split, ignoreWhitespace } = options;
  const viewed = useViewed(card.proposal_id);
  const comparison = useComparisonSince(card, since);
  const failure = useDiffError(card);
  const scroller = useRef<HTMLDivElement>(null);
  const focusDiff = useCallback(() => scroller.current?.focus({ preventScroll: true }), []);
  const { comments, openCommentForm } = useInlineComments(card, since, focusDiff);
  const { files, collapse, open } = useDiffFiles({
    card,
    since,
    comparison,
    ignoreWhitespace,
    viewed: viewed.paths,
    comments,
  });

  const [filter, setFilter] = useState("");
  const [query, setQuery] = useState("");
  const filteredFiles = useMemo(() => {
    const terms = filter.toLowerCase().split(/\s+/);
    return files.filter(({ change }) => terms.every((term) => change.path.toLowerCase().includes(term)));
  }, [files, filter]);
  // Wait for the viewed marks. Otherwise a viewed file would render open and then collapse.
  const blocks = useMemo(
    () => layoutBlocks(viewed.loading ? [] : filteredFiles, split),
    [filteredFiles, split, viewed.loading],
  );

  // Another comparison or whitespace setting renumbers the rows, so it resets the cursor.
  const [cursor, setCursor] = useState<Cursor | null>(null);
  const numbering = `${since ?? 0} ${String(ignoreWhitespace)}`;
  const [cursorNumbering, setCursorNumbering] = useState(numbering);
  if (cursorNumbering !== numbering) {
    setCursorNumbering(numbering);
    setCursor(null);
  }

  // The file and line to scroll to. They wait here until that file's outline has loaded.
  const [pendingTarget, setPendingTarget] = useState<{ path: string; line: number | null } | null>(null);
  if (pendingTarget && since === null) {
    const file = findFile(files, pendingTarget.path);
    if (!file || file.outline) setPendingTarget(null);
    if (file?.outline) {
      const row = pendingTarget.line === null ? null : rowOfLine(runsOf(file), "new", pendingTarget.line);
      if (row === null) collapse(file, false);
      else open(file, contextAround(row));
      setCursor(cursorAt(file.change.path, row ?? HEADING_ROW, row === null ? "start" : "center"));
    }
  }
  useImperativeHandle(
    ref,
    () =>
      (path, line = null) => {
        onSince(null);
        setFilter("");
        setPendingTarget({ path, line });
      },
    [onSince],
  );

  const { proposal_id, repository_id } = card;
  const source = useMemo(() => ({ proposal_id, repository_id }), [proposal_id, repository_id]);
  const paths = useMemo(() => new Set(card.files.map(({ path }) => path)), [card.files]);
  const acceptsComment = ({ change }: DiffFile, side: Side) =>
    acceptsComments(card) && paths.has(change.path) && (side === "new" || since === null);
  const diff: DiffState = {
    source,
    blocks,
    split,
    query,
    cursor,
    setCursor,
    isViewed: ({ change }) => (paths.has(change.path) ? viewed.paths.has(change.path) : null),
    setViewed: (file, isViewed) => {
      viewed.set(file.change.path, isViewed);
      collapse(file, undefined);
    },
    collapse,
    open,
    acceptsComment,
    startComment: (file, cursor) => {
      const { path } = file.change;
      const lines = selectedLines(file, cursor, split);
      if (!lines || !acceptsComment(file, lines.side)) return;
      openCommentForm({ path, ...lines });
      const lastRow = rowOfLine(runsOf(file), lines.side, lines.end) ?? cursor.row;
      setCursor(cursorAt(path, lastRow, "nearest", lines.side));
    },
    renderControls: ({ change }) =>
      paths.has(change.path) && <LeaveOutButton card={card} path={change.path} />,
  };

  // Maximizing hides the card's header, so it lasts only until the card has a new state or refusal to show.
  const statusKey = JSON.stringify([card.state, card.last_refusal]);
  const [maximizedFor, setMaximizedFor] = useState<string | null>(null);
  const maximized = maximizedFor === statusKey;
  // Start with the tree closed in a very narrow window, where it would leave no room for code.
  const [treeOpen, setTreeOpen] = useState(innerWidth >= 660);
  const filterField = useRef<HTMLInputElement>(null);

  // The tree holds the current file in its own state, so that scrolling re-renders nothing else.
  const markCurrent = useRef<MarkCurrent>(null);
  const onCurrent = useCallback<MarkCurrent>((path) => markCurrent.current?.(path), []);
  useShortcut({ keys: "t", label: "Filter the files", group: "Diff" }, () => {
    flushSync(() => setTreeOpen(true));
    filterField.current?.focus();
  });
  const showFile = useCallback((path: string) => setCursor(cursorAt(path, HEADING_ROW, "start")), []);

  function renderEmptyState() {
    if (since !== null && !comparison) {
      return (
        <>
          <LoaderCircle className="spin" /> Comparing with version {since}…
        </>
      );
    }
    if (files.length) {
      return (
        <>
          No file matches the filter.
          <Button variant="link" onClick={() => setFilter("")}>
            Show all files
          </Button>
        </>
      );
    }
    if (since !== null) {
      return (
        <>
          No file has changed since version {since}, apart from what came from <Text>{baseName(card)}</Text>.
          <Button variant="link" onClick={() => onSince(null)}>
            Show all changes
          </Button>
        </>
      );
    }
    return <Text>{`This version has the same files as ${baseName(card)}.`}</Text>;
  }

  return (
    <DiffContext value={diff}>
      <div className={maximized ? "changes full" : "changes"}>
        <Toolbar
          options={options}
          tree={{ on: treeOpen, set: setTreeOpen }}
          maximized={{ on: maximized, set: (on) => setMaximizedFor(on ? statusKey : null) }}
        >
          {card.version > 1 && card.effect !== "import" && (
            <SincePicker version={card.version} since={since} onSince={onSince} />
          )}
          <span className="tally cut">
            {filteredFiles.length < files.length
              ? `${filteredFiles.length.toLocaleString("en")} of ${formatCount(files.length, "file")} shown`
              : `${viewed.paths.size.toLocaleString("en")} of ${formatCount(card.files.length, "file")} viewed`}
          </span>
          <DiffSearch files={filteredFiles} onQuery={setQuery} onLeave={focusDiff} />
        </Toolbar>
        <div className="tree" hidden={!treeOpen}>
          <label className="find">
            <ListFilter />
            <input
              ref={filterField}
              aria-label="Filter the files"
              placeholder="Filter the files"
              spellCheck={false}
              value={filter}
              onChange={({ target }) => setFilter(target.value)}
              onKeyDown={(event) => {
                if (event.key === "Escape") setFilter("");
                if (event.key === "Escape" || event.key === "Enter") focusDiff();
              }}
            />
          </label>
          <FileTree
            files={filteredFiles}
            findings={card.findings}
            viewed={viewed.paths}
            ref={markCurrent}
            onShow={showFile}
          />
        </div>
        <div className="reading">
          <ErrorNotice
            error={failure.error}
            lead="The diff did not load."
            actions={<Button onClick={failure.retry}>Try again</Button>}
          />
          <ErrorNotice
            error={!failure.error && viewed.error}
            tone="warn"
            lead="The viewed marks are not kept."
          />
          <ErrorNotice error={options.error} tone="warn" />
          {comparison?.earlier_message != null && (
            <details className="reworded">
              <summary>The message has changed since version {since}</summary>
              <p>
                <Text>{`It was: ${comparison.earlier_message}`}</Text>
              </p>
            </details>
          )}
          {!failure.error && !filteredFiles.length && <p className="no-files">{renderEmptyState()}</p>}
          <DiffList key={since} scroller={scroller} wrap={options.wrap} onCurrent={onCurrent} />
          {!cursor && <div className="focus-ring" />}
        </div>
      </div>
    </DiffContext>
  );
}

/**
 * Finds a file by its path, or by its path before a rename. For a folder's path, finds the first file in
 * it.
 */
function findFile(files: DiffFile[], path: string): DiffFile | undefined {
  return (
    files.find(({ change }) => change.path === path) ??
    files.find(({ change }) => change.old_path === path) ??
    files.find(({ change }) => path.endsWith("/") && change.path.startsWith(path))
  );
}
