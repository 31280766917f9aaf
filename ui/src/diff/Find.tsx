import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, LoaderCircle, Search } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { backend } from "../backend";
import { codeOf } from "../components/Notice";
import { useShortcut } from "../keys/useShortcut";
import { runsOf, type File } from "./blocks";
import { useDiff } from "./context";
import { at } from "./cursor";
import { sidesOf } from "./reading";
import { runsIn, shownRows } from "./runs";

const TYPING_MS = 200;

type Props = { files: File[]; onQuery: (query: string) => void; onLeave: () => void };

/** Searches the rows of every listed file, folded ones too. Rust does it, since most rows are not loaded. */
export function Find({ files, onQuery, onLeave }: Props) {
  const { source, query, move, open } = useDiff();
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => onQuery(typed), typed ? TYPING_MS : 0);
    return () => clearTimeout(timer);
  }, [typed, onQuery]);

  const { shown, scope } = useMemo(() => {
    const searched = query ? files : [];
    const shown = searched.map((file) => shownRows(runsOf(file), file.asked));
    return {
      shown,
      scope: searched.map(({ change, numbering }, index) => [change.path, numbering, shown[index]]).join(),
    };
  }, [files, query]);
  const found = useQuery({
    queryKey: ["found", source.proposal_id, query, scope],
    queryFn: () => {
      const searched = files.map((file, index) => ({
        sides: sidesOf(file.change),
        runs: runsOf(file),
        rows: shown[index] ?? [],
      }));
      return backend.diffSearch(source.repository_id, searched, query);
    },
    enabled: query !== "" && files.every((file) => file.outline),
    staleTime: "static",
    gcTime: 0,
  });
  const hits = found.data?.hits ?? [];

  /** The match that was last gone to, and the query that it was a match of. */
  const [last, setLast] = useState({ query: "", path: "", row: 0 });
  const place = hits.findIndex(
    ([file, row]) => last.query === query && row === last.row && files[file]?.change.path === last.path,
  );
  function go(by: 1 | -1) {
    const [index = -1, row = 0] = hits.at(place < 0 && by < 0 ? -1 : (place + by) % hits.length) ?? [];
    const file = files[index];
    if (!file) return;
    const removed = runsIn(runsOf(file), [row, row + 1])[0]?.kind === "removed";
    setLast({ query, path: file.change.path, row });
    open(file);
    move(at(file.change.path, row, "center", removed ? "old" : "new"));
  }
  const goToFirst = useEffectEvent(() => last.query !== query && go(1));
  // eslint-disable-next-line react-hooks/set-state-in-effect -- it answers Rust, once for each query
  useEffect(() => void goToFirst(), [found.data]);

  useShortcut({ keys: "Mod+F", label: "Search the diff", group: "Diff", whileTyping: true }, () => {
    field.current?.focus();
    field.current?.select();
  });

  const total = `${hits.length.toLocaleString("en")}${found.data?.more ? "+" : ""}`;
  const failure = codeOf(found.error) === "invalid_argument" ? "Too long" : "Search failed";
  return (
    <div className="find" role="search" aria-label="Diff">
      {query && found.isPending ? <LoaderCircle className="spin" /> : <Search />}
      <input
        ref={field}
        aria-label="Search the diff"
        placeholder="Search the diff"
        spellCheck={false}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) go(event.shiftKey ? -1 : 1);
          else if (event.key === "Escape") {
            setTyped("");
            onLeave();
          } else return;
          event.preventDefault();
        }}
      />
      <output title={found.error?.message}>
        {found.error
          ? failure
          : found.data && (!hits.length ? "No matches" : place < 0 ? total : `${place + 1} of ${total}`)}
      </output>
      {hits.length > 0 && (
        <>
          <button className="icon" aria-label="Previous match" title="Previous match" onClick={() => go(-1)}>
            <ChevronUp />
          </button>
          <button className="icon" aria-label="Next match" title="Next match" onClick={() => go(1)}>
            <ChevronDown />
          </button>
        </>
      )}
    </div>
  );
}
