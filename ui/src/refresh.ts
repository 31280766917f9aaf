import type { QueryClient } from "@tanstack/react-query";

const initialFetches = (client: QueryClient) =>
  client.getQueryCache().findAll({
    fetchStatus: "fetching",
    predicate: ({ state }) => state.data === undefined,
  });

/**
 * Reads all again. The library lets a first read run on, though it began before the change, so that is
 * repeated.
 */
export async function refetchAll(client: QueryClient) {
  const initial = initialFetches(client);
  await client.invalidateQueries();
  await client.invalidateQueries({ predicate: (query) => initial.includes(query) });
}

/** Waits until all that is on screen has an answer or an error. */
export async function waitForInitialFetches(client: QueryClient) {
  for (;;) {
    // An answer is drawn on a timer, and what it draws may start reads of its own.
    await new Promise((resolve) => setTimeout(resolve));
    const pending = initialFetches(client).filter((query) => query.isActive());
    if (!pending.length) return;
    await Promise.allSettled(pending.flatMap(({ promise }) => promise ?? []));
  }
}
