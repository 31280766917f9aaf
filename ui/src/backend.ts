// The only module that talks to Tauri.

import { Channel } from "@tauri-apps/api/core";
import { commands, events, type Card, type Exit, type Place, type Stage } from "./bindings";

export type * from "./bindings";
export { commands as backend };

/**
 * Approves a card and reports each stage of the push. Pass the card that is on screen, so that the digest
 * covers what the owner saw.
 */
export function approve(
  card: Pick<Card, "proposal_id" | "card_digest">,
  confirmed: string[],
  onStage: (stage: Stage) => void,
) {
  return commands.approve(card.proposal_id, card.card_digest, confirmed, new Channel(onStage));
}

/** Calls `handler` whenever the journal has new events. */
export function onChanged(handler: () => void) {
  return events.changed.listen(handler);
}

/**
 * Calls `handler` when the owner closes the window or quits. From now on the app waits for the page to call
 * `backend.exit`.
 */
export async function onExitRequested(handler: (exit: Exit) => void) {
  const unsubscribe = await events.exitRequested.listen(({ payload }) => {
    void commands.confirmExits().then(() => handler(payload));
  });
  await commands.confirmExits();
  return unsubscribe;
}

/** Calls `handler` when the owner picks something in the tray or in a notification. */
export function onPlaceChosen(handler: (place: Place) => void) {
  return events.placeChosen.listen(
    () => void commands.takeChosenPlace().then((place) => place && handler(place)),
  );
}
