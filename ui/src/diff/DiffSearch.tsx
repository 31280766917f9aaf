import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, LoaderCircle, Search } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { backend } from "../backend";
import { errorCode } from "../components/Notice";
import { formatNumber } from "../format";
import { useShortcut } from "../keys/useShortcut";
import { runsOf, type DiffFile } from "./blocks";
import { useDiff } from "./context";
import { cursorAt } from "./cursor";
import { sidesOf } from "./queries";
import { runsIn, visibleRows } from "./rows";

const DEBOUNCE_MS = 200;

type Props = { files: DiffFile[]; onQuery: (query: string) => void; onLeave: () => void };

/**
 * The field that searches the diff of every listed file, including folded ones. The backend does the
 * search, because most rows are not loaded.
 */
export function DiffSearch({ files, onQuery, onLeave }: Props) {
  const { source, query, setCursor, open } = useDiff();
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => onQuery(typed), typed ? DEBOUNCE_MS : 0);
    return () => clearTimeout(timer);
  }, [typed, onQuery]);

  const { visibleRanges, scope } = useMemo(() => {
    const searched = query ? files : [];
    const visibleRanges = searched.map((file) => visibleRows(runsOf(file), file.expandedRanges));
    return {
      visibleRanges,
      scope: searched
        .map(({ change, numbering }, index) => [change.path, numbering, visibleRanges[index]])
        .join(),
    };
  }, [files, query]);
  const search = useQuery({
    queryKey: ["found", source.proposal_id, query, scope],
    queryFn: () => {
      const searched = files.map((file, index) => ({
        sides: sidesOf(file.change),
        runs: runsOf(file),
        rows: visibleRanges[index] ?? [],
      }));
      return backend.diffSearch(source.repository_id, searched, query);
    },
    enabled: query !== "" && files.every((file) => file.outline),
    staleTime: "static",
    gcTime: 0,
  });
  const hits = search.data?.hits ?? [];

  /** The match that was last visited, and the query that found it. */
  const [lastMatch, setLastMatch] = useState({ query: "", path: "", row: 0 });
  const hitIndex = hits.findIndex(
    ([fileIndex, row]) =>
      lastMatch.query === query && row === lastMatch.row && files[fileIndex]?.change.path === lastMatch.path,
  );
  function goToMatch(direction: 1 | -1) {
    // With no current match, going back starts from the last one.
    const nextIndex = hitIndex < 0 && direction < 0 ? -1 : (hitIndex + direction) % hits.length;
    const hit = hits.at(nextIndex);
    if (!hit) return;
    const [fileIndex, row] = hit;
    const file = files[fileIndex];
    if (!file) return;
    const removed = runsIn(runsOf(file), [row, row + 1])[0]?.kind === "removed";
    setLastMatch({ query, path: file.change.path, row });
    open(file, [row, row + 1]);
    setCursor(cursorAt(file.change.path, row, "center", removed ? "old" : "new"));
  }
  const goToFirst = useEffectEvent(() => {
    if (lastMatch.query !== query) goToMatch(1);
  });
  // eslint-disable-next-line react-hooks/set-state-in-effect -- runs once per query, when its results arrive
  useEffect(() => goToFirst(), [search.data]);

  useShortcut({ keys: "Mod+F", label: "Search the diff", group: "Diff", whileTyping: true }, () => {
    field.current?.focus();
    field.current?.select();
  });

  function resultLabel(): string | null {
    if (search.error) return errorCode(search.error) === "invalid_argument" ? "Too long" : "Search failed";
    if (!search.data) return null;
    if (!hits.length) return "No matches";
    const total = `${formatNumber(hits.length)}${search.data.more ? "+" : ""}`;
    return hitIndex < 0 ? total : `${hitIndex + 1} of ${total}`;
  }

  return (
    <div className="find" role="search" aria-label="Diff">
      {query && search.isPending ? <LoaderCircle className="spin" /> : <Search />}
      <input
        ref={field}
        aria-label="Search the diff"
        placeholder="Search the diff"
        spellCheck={false}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) {
            goToMatch(event.shiftKey ? -1 : 1);
            event.preventDefault();
          } else if (event.key === "Escape") {
            setTyped("");
            onLeave();
            event.preventDefault();
          }
        }}
      />
      <output title={search.error?.message}>{resultLabel()}</output>
      {hits.length > 0 && (
        <>
          <button
            className="icon"
            aria-label="Previous match"
            title="Previous match"
            onClick={() => goToMatch(-1)}
          >
            <ChevronUp />
          </button>
          <button className="icon" aria-label="Next match" title="Next match" onClick={() => goToMatch(1)}>
            <ChevronDown />
          </button>
        </>
      )}
    </div>
  );
}
