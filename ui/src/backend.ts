// The only module that talks to Tauri.

import { Channel } from "@tauri-apps/api/core";
import { commands, events, type Card, type Exit, type ProposalId, type Stage } from "./bindings";

export type * from "./bindings";
export { commands as backend };

/** Takes the card that is on screen, so that the digest is of what the owner saw. */
export function approve(card: Card, confirmed: string[], onStage: (stage: Stage) => void) {
  return commands.approve(card.proposal_id, card.card_digest, confirmed, new Channel(onStage));
}

export function onChanged(handler: () => void) {
  return events.changed.listen(handler);
}

/** From here on, closing the window or quitting waits until the page calls `exit`. */
export async function onExitRequested(handler: (exit: Exit) => void) {
  const unsubscribe = await events.exitRequested.listen(({ payload }) => {
    void commands.confirmExits().then(() => handler(payload));
  });
  await commands.confirmExits();
  return unsubscribe;
}

export function onCardChosen(handler: (id: ProposalId) => void) {
  return events.cardChosen.listen(() => void commands.takeChosenCard().then((id) => id && handler(id)));
}
