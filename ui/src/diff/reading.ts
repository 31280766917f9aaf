// What the diff reads from Rust. None of it ever changes, and a failure of any of it disables the push.

import {
  notifyManager,
  queryOptions,
  useQueries,
  useQuery,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useMemo, useSyncExternalStore } from "react";
import {
  backend,
  type Card,
  type Entry,
  type FileChange,
  type Outline,
  type Reading,
  type Row,
} from "../backend";
import { client } from "../queries";
import { runsOf, type File } from "./blocks";
import { runsIn, type Range } from "./runs";
import { ordered } from "./tree";

export type Source = Pick<Card, "proposal_id" | "repository_id">;

const PAGE_ROWS = 200;
/** The first screen waits for the first batch of outlines alone. */
const FIRST_BATCH = 12;
/** Each further batch is this many files larger than all before it, since each has the list laid out again. */
const BATCH = 1000;
/** The time that the first screen has to itself. */
const HEAD_START_MS = 200;

const fixed = <T>({ proposal_id }: Source, key: unknown[], queryFn: () => Promise<T>) =>
  queryOptions({ queryKey: ["diff", proposal_id, ...key], queryFn, staleTime: "static", gcTime: 60_000 });

export const sidesOf = ({ old, new: now }: FileChange) => ({ old, new: now });

const outlines = (source: Source, key: unknown[], files: FileChange[], reading: Reading, after = 0) =>
  fixed(source, ["outlines", ...key, reading], async () => {
    if (after) await new Promise((resolve) => setTimeout(resolve, after));
    return backend.diffOutlines(source.repository_id, files.map(sidesOf), reading);
  });

const joined = (results: UseQueryResult<Outline[]>[]) => results.flatMap(({ data }) => data ?? []);
const firsts = (results: UseQueryResult<Outline[]>[]) => results.map(({ data }) => data?.[0]);

/** The outlines of the first files, and in the end of all. */
export function useOutlines(
  source: Source,
  since: number | null,
  files: FileChange[],
  ignore_whitespace: boolean,
) {
  const batches = [];
  for (let from = 0, to = FIRST_BATCH; from < files.length; from = to, to += to + BATCH) {
    const after = from === FIRST_BATCH && files.length > BATCH ? HEAD_START_MS : 0;
    batches.push(
      outlines(source, [since, from], files.slice(from, to), { ignore_whitespace, large: false }, after),
    );
  }
  const due = batches.findIndex(({ queryKey }) => !client.getQueryData(queryKey));
  return useQueries({ queries: due < 0 ? batches : batches.slice(0, due + 1), combine: joined });
}

/** The outlines of files that are too large to compare unasked. */
export const useLargeOutlines = (source: Source, files: FileChange[], ignore_whitespace: boolean) =>
  useQueries({
    queries: files.map((file) =>
      outlines(source, [sidesOf(file)], [file], { ignore_whitespace, large: true }),
    ),
    combine: firsts,
  });

export const useSince = (source: Source, version: number | null) =>
  useQuery({
    ...fixed(source, ["since", version], () => backend.diffSince(source.proposal_id, version ?? 0)),
    enabled: version !== null,
  }).data;

export const useImage = (source: Source, { id }: Entry) =>
  useQuery(fixed(source, ["image", id], () => backend.diffImage(source.repository_id, id))).data;

function page(source: Source, file: File, number: number) {
  const [sides, from] = [sidesOf(file.change), number * PAGE_ROWS];
  return fixed(source, ["page", sides, file.numbering, number], async () => {
    const runs = runsOf(file);
    // Words are compared across a whole change, which may start or end on another page.
    const own = runsIn(runs, [from, from + PAGE_ROWS]);
    const start = runs.findLastIndex((run) => run.kind === "context" && run.row <= from);
    const after = runs.findIndex((run) => run.kind === "context" && run.row >= (own.at(-1)?.row ?? 0));
    const whole = runs.slice(Math.max(start, 0), after < 0 ? undefined : after + 1);
    return { from, rows: await backend.diffPage(source.repository_id, sides, whole, from, from + PAGE_ROWS) };
  });
}

type Page = { from: number; rows: Row[] } | undefined;

function pagesOf(source: Source, file: File, ranges: Range[]) {
  const numbers = new Set<number>();
  for (const [from, to] of ranges.filter(([from, to]) => to > from))
    for (let number = Math.floor(from / PAGE_ROWS); number * PAGE_ROWS < to; number++) numbers.add(number);
  return [...numbers].map((number) => page(source, file, number));
}

const rowIn = (pages: Page[], row: number) =>
  pages.find((page) => page?.from === row - (row % PAGE_ROWS))?.rows[row % PAGE_ROWS];

/** Finds any row in the ranges, once it has loaded. */
export function useRows(source: Source, file: File, ranges: Range[]) {
  const pages = useQueries({ queries: pagesOf(source, file, ranges) }).map(({ data }) => data);
  return { loaded: pages.every(Boolean), rowAt: (row: number) => rowIn(pages, row) };
}

export async function readRows(source: Source, file: File, [from, to]: Range): Promise<Row[]> {
  const pages = await Promise.all(pagesOf(source, file, [[from, to]]).map((page) => client.query(page)));
  return pages.flatMap((page) => page.rows.slice(Math.max(from - page.from, 0), to - page.from));
}

const watch = (changed: () => void) => client.getQueryCache().subscribe(notifyManager.batchCalls(changed));

const failed = ({ proposal_id }: Source) =>
  client
    .getQueryCache()
    .getAll()
    .filter(({ queryKey, state }) => state.error && queryKey[0] === "diff" && queryKey[1] === proposal_id);

export function useFailure(source: Source) {
  const error = useSyncExternalStore(watch, () => failed(source)[0]?.state.error ?? null);
  return { error, retry: () => void Promise.allSettled(failed(source).map((query) => query.fetch())) };
}

/** Whether every file of the card has been read and compared, and nothing has failed since. */
export function useDiffStatus(card: Card): "pending" | "error" | "success" {
  const files = useMemo(
    () => (card.files_removed ? [] : ordered(card.files)),
    [card.files, card.files_removed],
  );
  const loaded = useOutlines(card, null, files, false).length === files.length;
  return useFailure(card).error ? "error" : loaded ? "success" : "pending";
}
