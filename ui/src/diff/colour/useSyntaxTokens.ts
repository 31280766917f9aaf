// Syntax highlighting. It is optional: text is first drawn without colour, and stays so if tokenizing
// fails.

import { useQuery } from "@tanstack/react-query";
import { backend, type Entry, type RepositoryId } from "../../backend";
import { languageOf, type Language } from "./languages";

/** A stretch of a line in one colour. It runs from the end of the previous token to the offset `end`. */
export type Token = { end: number; colour: string | null };
export type TokenizeJob = { source: string; language: Language };

/** How long to wait before killing the worker. Some text makes a grammar's patterns backtrack endlessly. */
const TIMEOUT_MS = 20_000;

/** How long a worker with nothing to do is kept. Its compiled grammars are quick to use, but large. */
const IDLE_MS = 30_000;

let worker: Worker | null = null;
let deadline: ReturnType<typeof setTimeout> | undefined;
let queue: Promise<unknown> = Promise.resolve();

function endWorker() {
  clearTimeout(deadline);
  worker?.terminate();
  worker = null;
}

function setDeadline(onDeadline: () => void, delayMs: number) {
  clearTimeout(deadline);
  deadline = setTimeout(onDeadline, delayMs);
}

function tokenizeInWorker(job: TokenizeJob): Promise<Token[][]> {
  worker ??= new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const activeWorker = worker;
  return new Promise((resolve) => {
    const giveUp = () => {
      endWorker();
      resolve([]);
    };
    setDeadline(giveUp, TIMEOUT_MS);
    activeWorker.onerror = giveUp;
    activeWorker.onmessage = ({ data }: MessageEvent<Token[][]>) => {
      setDeadline(endWorker, IDLE_MS);
      resolve(data);
    };
    activeWorker.postMessage(job);
  });
}

/** Returns the syntax tokens for each line of one side of a file, or undefined until they are ready. */
export function useSyntaxTokens(
  repository: RepositoryId,
  path: string,
  side: Entry | null,
): Token[][] | undefined {
  const language = side?.mode === "symlink" ? null : languageOf(path);
  return useQuery({
    queryKey: ["colours", side?.id, language],
    queryFn: ({ signal }) => {
      // Tokenize one file at a time, so that files which scroll out of view while queued can be skipped.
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
