import { ListFilter, LoaderCircle } from "lucide-react";
import { useCallback, useImperativeHandle, useMemo, useRef, useState, type Ref } from "react";
import { flushSync } from "react-dom";
import type { Card, Side } from "../backend";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import { LeaveOut } from "../feedback/LeaveOut";
import { takesComments } from "../feedback/useComments";
import { useShortcut } from "../keys/useShortcut";
import { count } from "../words";
import { blocks as layOut, runsOf, type File } from "./blocks";
import { DiffContext, type Diff } from "./context";
import { at, HEADING, selectedLines, type Cursor } from "./cursor";
import { DiffList } from "./DiffList";
import { FileTree, type MarkCurrent } from "./FileTree";
import { Find } from "./Find";
import { useFailure, useSince } from "./reading";
import { RemovedFiles } from "./RemovedFiles";
import { around, rowOf } from "./runs";
import { SincePicker } from "./SincePicker";
import { Toolbar } from "./Toolbar";
import { useFiles } from "./useFiles";
import { useLook } from "./useLook";
import { useNotes } from "./useNotes";
import { useViewed } from "./useViewed";

/** Brings a file of the whole change into sight, or a line of its new side. */
export type ShowFile = (path: string, line?: number | null) => void;

type Props = {
  card: Card;
  /** The earlier version to compare with, or null for the whole change. */
  since: number | null;
  onSince: (since: number | null) => void;
  ref: Ref<ShowFile>;
};

/** The file tree and the diff, with the tools for reading them. */
export function Changes(props: Props) {
  const { files_removed, files } = props.card;
  return files_removed ? <RemovedFiles why={files_removed} files={files} /> : <StoredChanges {...props} />;
}

function StoredChanges({ card, since, onSince, ref }: Props) {
  const look = useLook();
  const { split, ignoreWhitespace } = look;
  const viewed = useViewed(card.proposal_id);
  const compared = useSince(card, since);
  const failure = useFailure(card);
  const scroller = useRef<HTMLDivElement>(null);
  const leave = useCallback(() => scroller.current?.focus({ preventScroll: true }), []);
  const { notes, compose } = useNotes(card, since, leave);
  const { files, collapse, open } = useFiles({
    card,
    since,
    compared,
    ignoreWhitespace,
    viewed: viewed.paths,
    notes,
  });

  const [filter, setFilter] = useState("");
  const [query, setQuery] = useState("");
  const listed = useMemo(() => {
    const words = filter.toLowerCase().split(/\s+/);
    return files.filter(({ change }) => words.every((word) => change.path.toLowerCase().includes(word)));
  }, [files, filter]);
  // Until the marks are known, a file would be drawn open and then collapse.
  const blocks = useMemo(() => layOut(viewed.loading ? [] : listed, split), [listed, split, viewed.loading]);

  const [cursor, move] = useState<Cursor | null>(null);
  const numbering = `${since ?? 0} ${String(ignoreWhitespace)}`;
  const [numbered, setNumbered] = useState(numbering);
  if (numbered !== numbering) {
    setNumbered(numbering);
    move(null);
  }

  // A place can be asked for before its file has been compared.
  const [wanted, want] = useState<{ path: string; line: number | null } | null>(null);
  if (wanted && since === null) {
    const file =
      files.find(({ change }) => change.path === wanted.path) ??
      files.find(({ change }) => change.old_path === wanted.path) ??
      files.find(({ change }) => wanted.path.endsWith("/") && change.path.startsWith(wanted.path));
    if (!file || file.outline) want(null);
    if (file?.outline) {
      const row = wanted.line === null ? null : rowOf(runsOf(file), "new", wanted.line);
      if (row === null) collapse(file, false);
      else open(file, around(row));
      move(at(file.change.path, row ?? HEADING, row === null ? "start" : "center"));
    }
  }
  useImperativeHandle(
    ref,
    () =>
      (path, line = null) => {
        onSince(null);
        setFilter("");
        want({ path, line });
      },
    [onSince],
  );

  const { proposal_id, repository_id } = card;
  const source = useMemo(() => ({ proposal_id, repository_id }), [proposal_id, repository_id]);
  const paths = useMemo(() => new Set(card.files.map(({ path }) => path)), [card.files]);
  const takesComment = ({ change }: File, side: Side) =>
    takesComments(card) && paths.has(change.path) && (side === "new" || since === null);
  const diff: Diff = {
    source,
    blocks,
    split,
    query,
    cursor,
    move,
    isViewed: ({ change }) => (paths.has(change.path) ? viewed.paths.has(change.path) : null),
    setViewed: (file, mark) => {
      viewed.set(file.change.path, mark);
      collapse(file, undefined);
    },
    collapse,
    open,
    takesComment,
    comment: (file, cursor) => {
      const { path } = file.change;
      const lines = selectedLines(file, cursor, split);
      if (!lines || !takesComment(file, lines.side)) return;
      compose({ path, ...lines });
      move(at(path, rowOf(runsOf(file), lines.side, lines.end) ?? cursor.row, "nearest", lines.side));
    },
    controls: ({ change }) => paths.has(change.path) && <LeaveOut card={card} path={change.path} />,
  };

  // Whatever the card has to say next takes its room back.
  const news = JSON.stringify([card.state, card.last_refusal]);
  const [fullAt, setFullAt] = useState<string | null>(null);
  // Beside the tree, a very narrow window has no room for code.
  const [tree, setTree] = useState(innerWidth >= 660);
  const filterField = useRef<HTMLInputElement>(null);

  // The tree keeps this, so that scrolling draws nothing else again.
  const markCurrent = useRef<MarkCurrent>(null);
  const onCurrent = useCallback<MarkCurrent>((path) => markCurrent.current?.(path), []);
  useShortcut({ keys: "t", label: "Filter the files", group: "Diff" }, () => {
    flushSync(() => setTree(true));
    filterField.current?.focus();
  });
  const show = useCallback((path: string) => move(at(path, HEADING, "start")), []);

  return (
    <DiffContext value={diff}>
      <div className={fullAt === news ? "changes full" : "changes"}>
        <Toolbar
          look={look}
          tree={[tree, setTree]}
          full={[fullAt === news, (on) => setFullAt(on ? news : null)]}
        >
          {card.version > 1 && card.effect !== "import" && (
            <SincePicker version={card.version} since={since} onSince={onSince} />
          )}
          <span className="tally cut">
            {listed.length < files.length
              ? `${listed.length.toLocaleString("en")} of ${count(files.length, "file")} shown`
              : `${viewed.paths.size.toLocaleString("en")} of ${count(card.files.length, "file")} viewed`}
          </span>
          <Find files={listed} onQuery={setQuery} onLeave={leave} />
        </Toolbar>
        <div className="tree" hidden={!tree}>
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
                if (event.key === "Escape" || event.key === "Enter") leave();
              }}
            />
          </label>
          <FileTree
            files={listed}
            findings={card.findings}
            viewed={viewed.paths}
            ref={markCurrent}
            onShow={show}
          />
        </div>
        <div className="reading">
          <Failed
            error={failure.error}
            lead="The diff did not load."
            actions={<Button onClick={failure.retry}>Try again</Button>}
          />
          <Failed error={!failure.error && viewed.error} tone="warn" lead="The viewed marks are not kept." />
          <Failed error={look.error} tone="warn" />
          {compared?.earlier_message != null && (
            <details className="reworded">
              <summary>The message has changed since version {since}</summary>
              <p>
                <Text>{`It was: ${compared.earlier_message}`}</Text>
              </p>
            </details>
          )}
          {!failure.error && !listed.length && (
            <p className="no-files">
              {since !== null && !compared ? (
                <>
                  <LoaderCircle className="spin" /> Comparing with version {since}…
                </>
              ) : files.length ? (
                <>
                  No file matches the filter.
                  <Button look="link" onClick={() => setFilter("")}>
                    Show all files
                  </Button>
                </>
              ) : since !== null ? (
                <>
                  No file has changed since version {since}, apart from what came from {card.target}.
                  <Button look="link" onClick={() => onSince(null)}>
                    Show all changes
                  </Button>
                </>
              ) : (
                `This version has the same files as ${card.target}.`
              )}
            </p>
          )}
          <DiffList key={since} scroller={scroller} wrap={look.wrap} onCurrent={onCurrent} />
          {!cursor && <div className="focus-ring" />}
        </div>
      </div>
    </DiffContext>
  );
}
