import { useCallback, useLayoutEffect, useRef, useState } from "react";
import type { Card } from "./backend";
import { confirmDiscard, mountedSources } from "./components/unsavedGuard";
import { unsavedCommentsOn } from "./feedback/unsavedText";
import { cardQuery, queryClient } from "./queries";
import { routeKey, type Navigate, type Route } from "./route";

/**
 * Holds the current route. `navigate` asks before it loses unsaved input. `replace` does not ask, so use it
 * only on a page with no input.
 */
export function useRoute(initial: Route) {
  const [route, replace] = useState(initial);
  const current = useRef(route);
  useLayoutEffect(() => {
    current.current = route;
  });
  const navigate: Navigate = useCallback((next) => {
    const from = current.current;
    if (routeKey(next) === routeKey(from)) replace(next);
    else confirmDiscard([...mountedSources(), ...strandedComments(from, next)], () => replace(next));
  }, []);
  return { route, navigate, replace };
}

/**
 * Returns the unsaved comments that this navigation would make unreachable. They stay with their card, and
 * the inbox stops listing a card once it has a newer version.
 */
function strandedComments(from: Route, next: Route) {
  if (from.page !== "card") return [];
  const card = queryClient.getQueryData<Card>(cardQuery(from.id).queryKey);
  const replacing = next.page === "card" && next.replacing;
  return replacing || card?.newer_proposal_id ? unsavedCommentsOn(from.id) : [];
}
