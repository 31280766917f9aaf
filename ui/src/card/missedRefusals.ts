// Pushes that failed after the owner had gone on to another page.

import { useSyncExternalStore } from "react";
import type { Card, ProposalId } from "../backend";

let missed: Card[] = [];
const listeners = new Set<() => void>();

function set(next: Card[]) {
  missed = next;
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const addMissedRefusal = (card: Card) => set([...missed, card]);

export function forgetMissedRefusal(id: ProposalId) {
  if (missed.some((card) => card.proposal_id === id)) set(missed.filter((card) => card.proposal_id !== id));
}

export const useMissedRefusals = () => useSyncExternalStore(subscribe, () => missed);
