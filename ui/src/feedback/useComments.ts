import { useQueries, useQuery } from "@tanstack/react-query";
import { backend, type Card, type Comment } from "../backend";

const NO_COMMENTS: Comment[] = [];

const commentsQuery = ({ proposal_id: id }: Card) => ({
  queryKey: ["comments", id],
  queryFn: () => backend.comments(id),
});

export const useCommentsQuery = (card: Card) => useQuery(commentsQuery(card));

/**
 * The comments that an answer to this card would send, with the card that each is on. A delivery's are on
 * its parts.
 */
export function useDrafts(card: Card) {
  const cards = card.delivery?.parts ?? [card];
  const comments = useQueries({ queries: cards.map(commentsQuery) });
  const groups = cards
    .map((part, index) => ({
      part,
      drafts: comments[index]?.data?.filter(({ draft }) => draft) ?? NO_COMMENTS,
    }))
    .filter(({ drafts }) => drafts.length);
  return { groups, total: groups.reduce((sum, { drafts }) => sum + drafts.length, 0) };
}

/** The change set's comments, oldest first, each at the lines that it has on this card. */
export const useComments = (card: Card): Comment[] => useCommentsQuery(card).data ?? NO_COMMENTS;

/** A comment on a version that has been replaced follows its lines into the new one. */
export const acceptsComments = ({ state, change_set_state, effect }: Card) =>
  effect !== "reply" && change_set_state === "open" && (state === "pending" || state === "superseded");
