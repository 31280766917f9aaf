import { useMutation } from "@tanstack/react-query";
import { backend, type Card } from "../backend";
import { PullRequestLink } from "../card/PullRequestLink";
import { Section } from "../card/Section";
import { SetbackNotice } from "../card/SetbackNotice";
import type { RemedyAction } from "../card/useRemedy";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { formatCount } from "../format";
import { CiResults, ciStateLabel } from "./CiResults";
import { Posts } from "./Posts";

/** Whether the card has a pull request of its own to follow. The repositories of a delivery have only a link. */
export const hasPullRequestTab = (card: Card) => card.pull_request !== null && card.discussion !== null;

/** What follows a push: what has come up, the results of CI, and the comments. */
export function PullRequestTab({ card, remedyAction }: { card: Card; remedyAction: RemedyAction }) {
  const { discussion, pull_request: pullRequest } = card;
  const markReady = useMutation({ mutationFn: () => backend.markReady(card.proposal_id) });
  if (!discussion || !pullRequest) return null;
  const { ci, posts } = discussion;
  const open = card.change_set_state === "open";
  return (
    <div className="tab-page">
      <div className="notices">
        <SetbackNotice card={card} remedyAction={remedyAction} />
        <ErrorNotice error={markReady.error} />
      </div>
      <div className="pull-request-head">
        <p>
          <PullRequestLink card={card} />{" "}
          <span className="muted">
            is{" "}
            {open
              ? "open"
              : card.change_set_state === "abandoned"
                ? "no longer followed"
                : card.change_set_state}
          </span>
        </p>
        {pullRequest.draft && open && card.effect !== "reply" && (
          <Button busy={markReady.isPending} onClick={() => markReady.mutate()}>
            Mark ready for review
          </Button>
        )}
      </div>
      {ci && (
        <Section title={ciStateLabel(ci.state)}>
          <CiResults ci={ci} />
        </Section>
      )}
      <Section title={posts.length ? formatCount(posts.length, "comment") : "No comments"}>
        <Posts card={card} discussion={discussion} />
      </Section>
    </div>
  );
}
