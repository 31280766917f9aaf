// Syntax colour is an extra: text is drawn without it, and stays so if it fails.

import { useQuery } from "@tanstack/react-query";
import { backend, type Entry, type RepositoryId } from "../../backend";
import { languageOf, type Language } from "./languages";

/** A stretch of a line, up to an offset. */
export type Token = { end: number; colour: string | null };
export type TokenizeJob = { source: string; language: Language };

/** Some text sends a grammar's patterns round and round. */
const TIMEOUT_MS = 20_000;

let worker: Worker | null = null;
let queue: Promise<unknown> = Promise.resolve();

function tokenizeInWorker(job: TokenizeJob): Promise<Token[][]> {
  worker ??= new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const activeWorker = worker;
  return new Promise((resolve) => {
    const giveUp = () => {
      clearTimeout(timer);
      activeWorker.terminate();
      worker = null;
      resolve([]);
    };
    const timer = setTimeout(giveUp, TIMEOUT_MS);
    activeWorker.onerror = giveUp;
    activeWorker.onmessage = ({ data }: MessageEvent<Token[][]>) => {
      clearTimeout(timer);
      resolve(data);
    };
    activeWorker.postMessage(job);
  });
}

/** The tokens of each line of one side of a file. */
export function useSyntaxTokens(
  repository: RepositoryId,
  path: string,
  side: Entry | null,
): Token[][] | undefined {
  const language = side?.mode === "symlink" ? null : languageOf(path);
  return useQuery({
    queryKey: ["colours", side?.id, language],
    queryFn: ({ signal }) => {
      // One file at a time, so that those which have scrolled away meanwhile are skipped.
      const result = queue.then(async () => {
        if (!side || !language || signal.aborted) return [];
        const source = await backend.diffSource(repository, side.id);
        return tokenizeInWorker({ source, language });
      });
      queue = result.catch(() => null);
      return result;
    },
    enabled: side !== null && language !== null,
    staleTime: "static",
    gcTime: 60_000,
  }).data;
}
