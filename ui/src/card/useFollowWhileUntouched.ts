import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { Card } from "../backend";
import { cardQuery } from "../queries";
import type { CardRoute, Navigate } from "../route";

const INPUT_EVENTS = ["pointerdown", "keydown", "wheel"];

const changeOf = ({ base_oid, target, files }: Card) => JSON.stringify([base_oid, target, files]);

/**
 * Follows a version that only has another message, on a card that opened by itself and has not been touched.
 * An agent's `git push` and `gh pr create` make two such versions within seconds.
 */
export function useFollowWhileUntouched(card: Card, route: CardRoute, navigate: Navigate) {
  const [untouched, setUntouched] = useState(route.unasked ?? false);
  useEffect(() => {
    const touch = () => setUntouched(false);
    for (const event of INPUT_EVENTS) addEventListener(event, touch, { capture: true, passive: true });
    return () => INPUT_EVENTS.forEach((event) => removeEventListener(event, touch, { capture: true }));
  }, []);

  const id = untouched ? card.newer_proposal_id : null;
  const newer = useQuery({ ...cardQuery(id ?? ""), enabled: id !== null }).data;
  useEffect(() => {
    if (id && newer && changeOf(newer) === changeOf(card)) navigate({ page: "card", id, replacing: true });
  }, [card, id, navigate, newer]);
}
