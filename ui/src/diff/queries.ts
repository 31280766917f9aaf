// The queries for a card's diff. Their results never change. If any fails, the push is disabled, because
// the owner has not seen the whole change.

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
  type Folds,
  type Outline,
  type Reading,
  type Row,
} from "../backend";
import { queryClient } from "../queries";
import { runsOf, type DiffFile } from "./blocks";
import { canFold } from "./folds";
import { byRisk, flaggedPaths } from "./order";
import { runsIn, type RowRange } from "./rows";

export type DiffSource = Pick<Card, "proposal_id" | "repository_id">;

export const NO_FILES: FileChange[] = [];

const PAGE_ROWS = 200;
/** The number of files in the first batch of outlines. It is small because the first screen waits for it. */
const FIRST_BATCH_SIZE = 12;
/**
 * How many more files each later batch has than all earlier ones together. Batches grow because each one
 * makes the list lay itself out again.
 */
const BATCH_GROWTH = 1000;
/** The most files in a batch, so that laying one out does not freeze the window. */
const MAX_BATCH_SIZE = 8000;
/** How long the second batch of a large change waits, so that the first screen renders first. */
const HEAD_START_MS = 200;

const immutableQuery = <T>({ proposal_id }: DiffSource, key: unknown[], queryFn: () => Promise<T>) =>
  queryOptions({ queryKey: ["diff", proposal_id, ...key], queryFn, staleTime: "static", gcTime: 60_000 });

export const sidesOf = (change: FileChange) => ({ old: change.old, new: change.new });

const outlinesQuery = (
  source: DiffSource,
  key: unknown[],
  files: FileChange[],
  options: Reading,
  delayMs = 0,
) =>
  immutableQuery(source, ["outlines", ...key, options], async () => {
    if (delayMs) await new Promise((resolve) => setTimeout(resolve, delayMs));
    return backend.diffOutlines(source.repository_id, files.map(sidesOf), options);
  });

const concatOutlines = (results: UseQueryResult<Outline[]>[]) => results.flatMap(({ data }) => data ?? []);
const firstOutlines = (results: UseQueryResult<Outline[]>[]) => results.map(({ data }) => data?.[0]);

/** Files in the order in which they are loaded, and the paths with findings, which decide that order. */
export type LoadOrder = { files: FileChange[]; flagged: string[] };

/** The latest order of each list of files. Several components need it, and a long list is slow to sort. */
const loadOrders = new WeakMap<FileChange[], LoadOrder>();

export function loadOrder(files: FileChange[], { findings }: Card): LoadOrder {
  const flagged = files.length ? flaggedPaths(findings) : [];
  let order = loadOrders.get(files);
  if (order?.flagged.join("\0") !== flagged.join("\0")) {
    order = { files: byRisk(files, flagged), flagged };
    loadOrders.set(files, order);
  }
  return order;
}

/** The folds of a comparison, and the path of each file that they count. */
export type ChangeFolds = Folds & { paths: string[] };

/** Loads the folds of these files. Returns undefined while they load, and null if there will be none. */
export function useFolds(source: DiffSource, since: number | null, { files, flagged }: LoadOrder) {
  const enabled = useMemo(() => files.length > 0 && canFold(files), [files]);
  const { data, isError } = useQuery({
    ...immutableQuery(source, ["folds", since, flagged], async (): Promise<ChangeFolds> => {
      const folds = await backend.diffFolds(source.repository_id, files);
      return { ...folds, paths: files.map(({ path }) => path) };
    }),
    enabled,
  });
  return enabled && !isError ? data : null;
}

/**
 * Loads the files' outlines in batches, one after another. Returns those that have loaded so far, in order.
 */
export function useOutlines(
  source: DiffSource,
  since: number | null,
  { files, flagged }: LoadOrder,
  ignore_whitespace: boolean,
) {
  const options = { ignore_whitespace, large: false };
  const batches = [];
  let from = 0;
  let to = FIRST_BATCH_SIZE;
  while (from < files.length) {
    const delayMs = from === FIRST_BATCH_SIZE && files.length > BATCH_GROWTH ? HEAD_START_MS : 0;
    batches.push(outlinesQuery(source, [since, flagged, from], files.slice(from, to), options, delayMs));
    from = to;
    to += Math.min(to + BATCH_GROWTH, MAX_BATCH_SIZE);
  }
  const firstUnloaded = batches.findIndex(({ queryKey }) => !queryClient.getQueryData(queryKey));
  return useQueries({
    queries: firstUnloaded < 0 ? batches : batches.slice(0, firstUnloaded + 1),
    combine: concatOutlines,
  });
}

/** Loads the outlines of files that are so large that they are compared only on request. */
export const useLargeOutlines = (source: DiffSource, files: FileChange[], ignore_whitespace: boolean) =>
  useQueries({
    queries: files.map((file) =>
      outlinesQuery(source, [sidesOf(file)], [file], { ignore_whitespace, large: true }),
    ),
    combine: firstOutlines,
  });

/** Loads what changed since an earlier version. Does nothing if `version` is null. */
export const useComparisonSince = (source: DiffSource, version: number | null) =>
  useQuery({
    ...immutableQuery(source, ["since", version], () => backend.diffSince(source.proposal_id, version ?? 0)),
    enabled: version !== null,
  }).data;

export const useImage = (source: DiffSource, { id }: Entry) =>
  useQuery(immutableQuery(source, ["image", id], () => backend.diffImage(source.repository_id, id))).data;

function pageQuery(source: DiffSource, file: DiffFile, pageIndex: number) {
  const sides = sidesOf(file.change);
  const from = pageIndex * PAGE_ROWS;
  return immutableQuery(source, ["page", sides, file.numbering, pageIndex], async () => {
    const runs = runsOf(file);
    // Send whole changes, even where they start or end on another page, because words are compared across a
    // whole change.
    const pageRuns = runsIn(runs, [from, from + PAGE_ROWS]);
    const start = runs.findLastIndex((run) => run.kind === "context" && run.row <= from);
    const after = runs.findIndex((run) => run.kind === "context" && run.row >= (pageRuns.at(-1)?.row ?? 0));
    const surroundingRuns = runs.slice(Math.max(start, 0), after < 0 ? undefined : after + 1);
    return {
      from,
      rows: await backend.diffPage(source.repository_id, sides, surroundingRuns, from, from + PAGE_ROWS),
    };
  });
}

type RowPage = { from: number; rows: Row[] } | undefined;

function pageQueries(source: DiffSource, file: DiffFile, ranges: RowRange[]) {
  const pageIndexes = new Set<number>();
  for (const [from, to] of ranges) {
    if (to <= from) continue;
    for (let index = Math.floor(from / PAGE_ROWS); index * PAGE_ROWS < to; index++) {
      pageIndexes.add(index);
    }
  }
  return [...pageIndexes].map((index) => pageQuery(source, file, index));
}

const findRow = (pages: RowPage[], row: number) =>
  pages.find((page) => page?.from === row - (row % PAGE_ROWS))?.rows[row % PAGE_ROWS];

/** Loads the rows in the given ranges. `rowAt` returns undefined for a row that has not loaded yet. */
export function useRows(source: DiffSource, file: DiffFile, ranges: RowRange[]) {
  const pages = useQueries({ queries: pageQueries(source, file, ranges) }).map(({ data }) => data);
  return { loaded: pages.every(Boolean), rowAt: (row: number) => findRow(pages, row) };
}

/** Fetches a range of rows outside of rendering, as copying needs. */
export async function readRows(source: DiffSource, file: DiffFile, [from, to]: RowRange): Promise<Row[]> {
  const pages = await Promise.all(
    pageQueries(source, file, [[from, to]]).map((page) => queryClient.query(page)),
  );
  return pages.flatMap((page) => page.rows.slice(Math.max(from - page.from, 0), to - page.from));
}

const subscribeToCache = (changed: () => void) =>
  queryClient.getQueryCache().subscribe(notifyManager.batchCalls(changed));

const failedQueries = ({ proposal_id }: DiffSource) =>
  queryClient
    .getQueryCache()
    .getAll()
    .filter(({ queryKey, state }) => state.error && queryKey[0] === "diff" && queryKey[1] === proposal_id);

/** Returns the first error of any of the card's diff queries, and a function that retries the failed ones. */
export function useDiffError(source: DiffSource) {
  const error = useSyncExternalStore(subscribeToCache, () => failedQueries(source)[0]?.state.error ?? null);
  return { error, retry: () => void Promise.allSettled(failedQueries(source).map((query) => query.fetch())) };
}

/**
 * Returns "success" once the first screen's files are compared and all the others are known to be in the
 * store, unless a diff query has failed.
 */
export function useDiffStatus(card: Card): "pending" | "error" | "success" {
  const { files, flagged } = loadOrder(card.files_removed ? NO_FILES : card.files, card);
  const first = files.slice(0, FIRST_BATCH_SIZE);
  const isFirstLoaded = useOutlines(card, null, { files: first, flagged }, false).length === first.length;
  const readable = useQuery({
    ...immutableQuery(card, ["readable"], () => backend.diffEnsureReadable(card.proposal_id)),
    enabled: files.length > 0,
  });
  const { error } = useDiffError(card);
  if (error) return "error";
  return isFirstLoaded && (readable.isSuccess || !files.length) ? "success" : "pending";
}
