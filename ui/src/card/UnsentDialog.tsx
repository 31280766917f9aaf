import type { Card } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { mountedSources, type UnsavedItem } from "../components/unsavedGuard";
import { unaddedFiles } from "../editing/useExternalEditor";
import { formatLineRange } from "../feedback/lines";
import { noteKey, unsavedCommentsOn, unsavedTextSource } from "../feedback/unsavedText";
import { useDrafts } from "../feedback/useComments";
import { EFFECT_WORDING } from "./wording";

/** Returns what the owner has typed on these cards and not saved: comments, notes for the agent, and any form. */
export function unsentText(cards: Card[]): UnsavedItem[] {
  const parts = cards.flatMap((card) => card.delivery?.parts ?? [card]);
  return [
    ...parts.flatMap((part) => unsavedCommentsOn(part.proposal_id)),
    ...cards.map((card) => unsavedTextSource(noteKey(card.change_set_id))),
    ...mountedSources(),
  ]
    .flatMap((source) => source.read())
    .map(({ label, text }) => ({ label: `${label}, still being written`, text }))
    .concat(
      parts
        .flatMap((part) => unaddedFiles(part.proposal_id))
        .map((path) => ({ label: path, text: "Saved in your editor, and not added to the card." })),
    );
}

type Props = {
  card: Card;
  /** The cards that the same click pushes first. */
  below: Card[];
  /** Each is null if the card no longer allows it. */
  onPush: (() => void) | null;
  onRequestChanges: (() => void) | null;
  onClose: () => void;
};

/** Asks before a push that would leave the owner's words unsent. */
export function UnsentDialog({ card, below, onPush, onRequestChanges, onClose }: Props) {
  const { verb } = EFFECT_WORDING[card.effect];
  const drafts = useDrafts(card, below).groups.flatMap((group) => group.drafts);
  const items = [
    ...drafts.map((draft) => ({ label: `${draft.path}, ${formatLineRange(draft)}`, text: draft.text })),
    ...unsentText([...below, card]),
  ];
  function choose(action: (() => void) | null) {
    onClose();
    action?.();
  }
  return (
    <Dialog title={`${verb} without sending what you wrote?`} onClose={onClose}>
      <p>
        A comment reaches the agent only when you request changes, and an edit is pushed only once it is on
        the card.
      </p>
      <ul className="comment-list" aria-label="Not sent">
        {items.map(({ label, text }, index) => (
          <li key={index} className="comment">
            <span className="muted">
              <Text>{label}</Text>
            </span>
            <p className="comment-text">
              <Text>{text}</Text>
            </p>
          </li>
        ))}
      </ul>
      <div className="buttons">
        <Button onClick={onClose}>Cancel</Button>
        <Button disabled={!onRequestChanges} onClick={() => choose(onRequestChanges)}>
          Request changes…
        </Button>
        <Button variant="primary" disabled={!onPush} onClick={(event) => event.detail < 2 && choose(onPush)}>
          {verb} anyway
        </Button>
      </div>
    </Dialog>
  );
}
