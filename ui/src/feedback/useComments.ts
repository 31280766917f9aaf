import { useQueries, useQuery } from "@tanstack/react-query";
import { backend, type Card, type Comment } from "../backend";

const NO_COMMENTS: Comment[] = [];

const commentsQuery = ({ proposal_id: id }: Card) => ({
  queryKey: ["comments", id],
  queryFn: () => backend.comments(id),
});

export const useCommentsQuery = (card: Card) => useQuery(commentsQuery(card));

/**
 * Returns the draft comments that rejecting or requesting changes would send, grouped by card. A delivery's
 * comments are on its parts. `below` adds the cards that are pushed with this one.
 */
export function useDrafts(card: Card, below: Card[] = []) {
  const cards = card.delivery?.parts ?? [...below, card];
  const comments = useQueries({ queries: cards.map(commentsQuery) });
  const groups = cards
    .map((part, index) => ({
      part,
      drafts: comments[index]?.data?.filter(({ draft }) => draft) ?? NO_COMMENTS,
    }))
    .filter(({ drafts }) => drafts.length);
  return {
    groups,
    loading: comments.some(({ isPending }) => isPending),
    total: groups.reduce((sum, { drafts }) => sum + drafts.length, 0),
  };
}

/** Returns the change set's comments, oldest first, with their lines mapped to this card's version. */
export const useComments = (card: Card): Comment[] => useCommentsQuery(card).data ?? NO_COMMENTS;

/**
 * Whether the owner can comment on the card. A superseded version still accepts comments, because they
 * carry over to the new one. So does a published one, until it has a successor.
 */
export const acceptsComments = ({ state, change_set_state, effect, newer_proposal_id, part_of }: Card) =>
  effect !== "reply" &&
  change_set_state === "open" &&
  (state === "published"
    ? newer_proposal_id === null && part_of === null
    : state === "pending" || state === "superseded");
