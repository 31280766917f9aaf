import { ListFilter, LoaderCircle } from "lucide-react";
import { useCallback, useImperativeHandle, useMemo, useRef, useState, type Ref } from "react";
import { flushSync } from "react-dom";
import type { Card, Side } from "../backend";
import { baseName } from "../card/wording";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { DropHunkDialog } from "../editing/DropHunkDialog";
import { EditingNotices } from "../editing/EditingNotices";
import { FileAmendments } from "../editing/FileAmendments";
import { useEditing } from "../editing/useEditing";
import { useExternalEditor } from "../editing/useExternalEditor";
import { useLineEditors } from "../editing/useLineEditors";
import { LeaveOutButton } from "../feedback/LeaveOutButton";
import { acceptsComments } from "../feedback/useComments";
import { useShortcut } from "../keys/useShortcut";
import { layoutBlocks, runsOf, type DiffFile } from "./blocks";
import { DiffContext, type DiffState, type DiffPlace } from "./context";
import { cursorAt, HEADING_ROW, selectedLines, type Cursor } from "./cursor";
import { DiffList } from "./DiffList";
import { DiffSearch } from "./DiffSearch";
import { FileTree, type MarkCurrent } from "./FileTree";
import { loadOrder, NO_FILES, useComparisonSince, useDiffError, useFolds } from "./queries";
import { RemovedFiles } from "./RemovedFiles";
import { contextAround, rowOfLine } from "./rows";
import { SincePicker } from "./SincePicker";
import { Tally } from "./Tally";
import { Toolbar } from "./Toolbar";
import { useAnnotations } from "./useAnnotations";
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
  const { editors, openLineEditor } = useLineEditors(card, focusDiff);
  const order = loadOrder(since === null ? card.files : (comparison?.files ?? NO_FILES), card);
  const loadedFolds = useFolds(card, since, order);
  // An import is approved for its text, so none of that is folded.
  const folds = (options.folding && card.effect !== "import" && loadedFolds) || null;
  const annotations = useAnnotations(card, folds);
  const { files, collapse, open } = useDiffFiles({
    card,
    since,
    comparison,
    order,
    folds,
    byFolder: options.byFolder,
    annotations,
    editors,
    ignoreWhitespace,
    viewed: viewed.paths,
    comments,
  });

  const [filter, setFilter] = useState("");
  const [query, setQuery] = useState("");
  const filteredFiles = useMemo(() => {
    if (!filter) return files;
    const terms = filter.toLowerCase().split(/\s+/);
    return files.filter(({ change }) => terms.every((term) => change.path.toLowerCase().includes(term)));
  }, [files, filter]);
  // Wait for the viewed marks and the folds. Otherwise lines would render and then vanish.
  const settled = !viewed.loading && loadedFolds !== undefined;
  const blocks = useMemo(
    () => layoutBlocks(settled ? filteredFiles : [], split),
    [filteredFiles, split, settled],
  );

  // Another comparison or whitespace setting renumbers the rows, so it resets the cursor.
  const [cursor, setCursor] = useState<Cursor | null>(null);
  const numbering = `${since ?? 0} ${String(ignoreWhitespace)}`;
  const [cursorNumbering, setCursorNumbering] = useState(numbering);
  if (cursorNumbering !== numbering) {
    setCursorNumbering(numbering);
    setCursor(null);
  }

  // The place to scroll to. It waits here until its file has loaded, in the whole change if it is to be unfolded.
  const [pendingTarget, setPendingTarget] = useState<(DiffPlace & { unfold: boolean }) | null>(null);
  if (pendingTarget && settled && (since === null || !pendingTarget.unfold)) {
    const { path, side, line, unfold } = pendingTarget;
    const file = findFile(files, path);
    if (!file || file.outline) setPendingTarget(null);
    if (file?.outline) {
      const row = line === null ? null : rowOfLine(runsOf(file), side, line);
      if (row === null) collapse(file, false);
      else open(file, ...(unfold ? [contextAround(row)] : []));
      setCursor(cursorAt(file.change.path, row ?? HEADING_ROW, row === null ? "start" : "center", side));
    }
  }
  useImperativeHandle(
    ref,
    () =>
      (path, line = null) => {
        onSince(null);
        setFilter("");
        setPendingTarget({ path, side: "new", line, unfold: true });
      },
    [onSince],
  );

  const { proposal_id, repository_id } = card;
  const source = useMemo(() => ({ proposal_id, repository_id }), [proposal_id, repository_id]);
  const paths = useMemo(() => new Set(card.files.map(({ path }) => path)), [card.files]);
  const acceptsComment = ({ change }: DiffFile, side: Side) =>
    acceptsComments(card) && paths.has(change.path) && (side === "new" || since === null);
  const editor = useExternalEditor(card);
  const isExact = since === null && !ignoreWhitespace;
  const { actionsFor, riskyDrop, forgetDrop } = useEditing({ card, source, isExact, editor, openLineEditor });
  const diff: DiffState = {
    folds,
    actionsFor,
    showLine: (place) => {
      setFilter("");
      setPendingTarget({ ...place, unfold: false });
      focusDiff();
    },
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
    renderControls: ({ change }) => (
      <>
        <FileAmendments card={card} path={change.path} />
        {paths.has(change.path) && <LeaveOutButton card={card} path={change.path} />}
      </>
    ),
  };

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
      <div className="changes">
        <Toolbar
          options={options}
          tree={{ on: treeOpen, set: setTreeOpen }}
          onTerminal={editor.available ? editor.openTerminal : null}
        >
          {card.version > 1 && card.effect !== "import" && (
            <SincePicker version={card.version} since={since} onSince={onSince} />
          )}
          <Tally
            files={files}
            shown={filteredFiles.length}
            viewed={viewed.paths.size}
            total={card.files.length}
          />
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
            byFolder={options.byFolder}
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
          <EditingNotices editor={editor} />
          {riskyDrop && <DropHunkDialog drop={riskyDrop} onClose={forgetDrop} />}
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
