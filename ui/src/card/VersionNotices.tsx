import { useEffect } from "react";
import type { Card } from "../backend";
import { Button } from "../components/Form";
import { Notice } from "../components/Notice";
import { useLifecycle } from "../queries";
import type { Navigate } from "../route";
import { useHasSameBase } from "./useHasSameBase";
import { versionAuthors } from "./versionAuthors";
import { EFFECT_WORDING } from "./wording";

const useChangeSetEvents = (card: Card) =>
  useLifecycle(card.change_set_id).data?.map(({ event }) => event) ?? [];

/**
 * Tells the owner that a newer version exists. The open card stays until the owner switches, unless the
 * newer version only adds their signature or commit settings. The banner floats, so that the layout does
 * not shift.
 */
export function NewerVersionBanner({ card, navigate }: { card: Card; navigate: Navigate }) {
  const id = card.newer_proposal_id;
  const events = useChangeSetEvents(card);
  const { onlyAutomatic, byAgent } = versionAuthors(events, card.proposal_id);
  const onlyRestyled = useHasSameBase(card, onlyAutomatic ? id : null) === true;
  // The card and the events are fetched separately, so wait until the events include the newer proposal.
  const autoFollow = onlyRestyled && id !== null && events.some((event) => event.proposal_id === id);
  useEffect(() => {
    // Stay here while a dialog or a comment editor is open, because it may hold typed text.
    if (autoFollow && !document.querySelector("dialog[open], .comment.editing")) {
      navigate({ page: "card", id, replacing: true });
    }
  }, [autoFollow, id, navigate]);

  if (id === null && card.state !== "superseded") return null;
  const title = bannerTitle(id !== null, byAgent);
  const actions = id && (
    <>
      <Button onClick={() => navigate({ page: "card", id, replacing: true, since: card.version })}>
        What changed since version {card.version}
      </Button>
      <Button onClick={() => navigate({ page: "card", id, replacing: true })}>Show the new version</Button>
    </>
  );
  return (
    <div className="newer">
      <Notice tone="info" title={title} actions={actions}>
        <p>
          You are reading version {card.version}
          {card.state === "superseded" && `, which can no longer be ${EFFECT_WORDING[card.effect].past}`}.
        </p>
      </Notice>
    </div>
  );
}

function bannerTitle(proposed: boolean, byAgent: boolean): string {
  if (!proposed) return "The agent has changed this since, and has not proposed it yet.";
  return byAgent ? "The agent has proposed a newer version." : "A newer version has been made from this one.";
}

/** Explains that Countersign made this version, for the owner's commit settings or to follow its parent. */
export function ReplacedNotice({ card }: { card: Card }) {
  const { author, previousId } = versionAuthors(useChangeSetEvents(card), card.proposal_id);
  const automatic = author === "countersign" && card.state === "pending";
  const sameBase = useHasSameBase(card, automatic ? previousId : null);
  if (sameBase === null) return null;
  const purpose = sameBase ? "carry your commit settings" : "follow the change that it was built on";
  return (
    <Notice
      tone="info"
      title={`Version ${card.version} has replaced version ${card.version - 1}, to ${purpose}.`}
    />
  );
}
