import { useCallback, useLayoutEffect, useRef, useState } from "react";
import type { Card } from "./backend";
import { confirmDiscard, mountedSources } from "./components/unsavedGuard";
import { unsavedCommentsOn } from "./feedback/unsavedText";
import { cardQuery, queryClient } from "./queries";
import { routeKey, type Navigate, type Route } from "./route";

/**
 * What the main pane shows. `go` asks before it loses unsaved input, and `replace` is for a page that has
 * none.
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
 * A comment that is being written stays with its card, which the inbox no longer leads to once it has a
 * successor.
 */
function strandedComments(from: Route, next: Route) {
  if (from.page !== "card") return [];
  const card = queryClient.getQueryData<Card>(cardQuery(from.id).queryKey);
  const replacing = next.page === "card" && next.replacing;
  return replacing || card?.newer_proposal_id ? unsavedCommentsOn(from.id) : [];
}
