import type { QueryClient } from "@tanstack/react-query";

/** Returns the queries that are fetching for the first time. */
const initialFetches = (client: QueryClient) =>
  client.getQueryCache().findAll({
    fetchStatus: "fetching",
    predicate: ({ state }) => state.data === undefined,
  });

/**
 * Refetches every query. React Query does not restart a first fetch that is in flight, although its result
 * may predate the change, so those are invalidated a second time.
 */
export async function refetchAll(client: QueryClient) {
  const initial = initialFetches(client);
  await client.invalidateQueries();
  await client.invalidateQueries({ predicate: (query) => initial.includes(query) });
}

/** Waits until every query on screen has data or an error. */
export async function waitForInitialFetches(client: QueryClient) {
  for (;;) {
    // Results are rendered on a timer, and the components that they mount may start more queries.
    await new Promise((resolve) => setTimeout(resolve));
    const pending = initialFetches(client).filter((query) => query.isActive());
    if (!pending.length) return;
    await Promise.allSettled(pending.flatMap(({ promise }) => promise ?? []));
  }
}
