import { useQuery } from "@tanstack/react-query";
import { useMemo, useRef, useState } from "react";
import { backend, type ProposalId } from "../backend";

/**
 * Tracks which files are marked as viewed. A change shows at once, and is rolled back if it cannot be
 * saved.
 */
export function useViewed(id: ProposalId) {
  const stored = useQuery({ queryKey: ["viewed", id], queryFn: () => backend.viewed(id), gcTime: 0 });
  const [overrides, setOverrides] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [error, setError] = useState<unknown>(null);
  // Saves are queued, so that two quick toggles of one file are stored in order.
  const saveQueue = useRef<Promise<unknown>>(Promise.resolve());

  const paths = useMemo(() => {
    const candidates = [...(stored.data ?? []), ...overrides.keys()];
    return new Set(candidates.filter((path) => overrides.get(path) ?? true));
  }, [stored.data, overrides]);
  function set(path: string, viewed: boolean) {
    const override = (viewed: boolean) => setOverrides((overrides) => new Map(overrides).set(path, viewed));
    override(viewed);
    setError(null);
    saveQueue.current = saveQueue.current
      .then(() => backend.setViewed(id, path, viewed))
      .catch((error: unknown) => {
        override(!viewed);
        setError(error);
      });
  }
  return { paths, set, loading: stored.isPending, error: error ?? stored.error };
}
