import { useCallback, useLayoutEffect, useRef, useState } from "react";
import type { Card } from "./backend";
import { confirmDiscard, onScreen } from "./components/unsaved";
import { draftsOn } from "./feedback/unsaved";
import { identityOf, type Go, type Place } from "./place";
import { cardQuery, client } from "./queries";

/** What the main pane shows. `go` asks before it loses unsaved input, and `replace` is for a page that has none. */
export function usePlace(start: Place) {
  const [place, replace] = useState(start);
  const current = useRef(place);
  useLayoutEffect(() => {
    current.current = place;
  });
  const go: Go = useCallback((next) => {
    const from = current.current;
    if (identityOf(next) === identityOf(from)) replace(next);
    else confirmDiscard([...onScreen(), ...leftBehind(from, next)], () => replace(next));
  }, []);
  return { place, go, replace };
}

/** A comment that is being written stays with its card, which the inbox no longer leads to once it has a successor. */
function leftBehind(from: Place, next: Place) {
  if (from.page !== "card") return [];
  const card = client.getQueryData<Card>(cardQuery(from.id).queryKey);
  return (next.page === "card" && next.replacing) || card?.newer_proposal_id ? draftsOn(from.id) : [];
}
