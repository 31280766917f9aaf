import { useMutation } from "@tanstack/react-query";
import { MessageSquare } from "lucide-react";
import { useState, type ReactNode } from "react";
import { backend, type Card } from "../backend";
import { hasSetback } from "../card/wording";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { RunIcon, RunPanel, runStateLabel } from "../runs/RunPanel";
import { CiIcon, CiResults, ciStateLabel } from "./CiResults";
import { Posts } from "./Posts";

type Tab = { id: string; label: ReactNode; panel: ReactNode };

/**
 * Tabs for what follows a push: CI results, comments on the pull request, and agent runs on the change set.
 */
export function FollowUpTabs({ card }: { card: Card }) {
  const { discussion, pull_request: pullRequest, runs } = card;
  const latestRun = runs[0];
  // Undefined until the owner picks a tab, and null once they close it.
  const [selectedId, setSelectedId] = useState<string | null>();
  // By default, open what needs a look: a run that is still going or did not succeed, or a setback's cause.
  const showsRuns = latestRun && latestRun.state !== "succeeded";
  const defaultId = showsRuns
    ? "runs"
    : hasSetback(card, "ci_failed")
      ? "ci"
      : hasSetback(card, "changes_requested") && "posts";
  const id = selectedId === undefined ? defaultId : selectedId;
  const markReady = useMutation({ mutationFn: () => backend.markReady(card.proposal_id) });
  const tabs: Tab[] = [];
  if (discussion && pullRequest) {
    const { ci, posts, unread: fetchError } = discussion;
    if (ci) {
      const label = (
        <>
          <CiIcon state={ci.state} /> {ciStateLabel(ci.state)}
        </>
      );
      tabs.push({ id: "ci", label, panel: <CiResults ci={ci} /> });
    }
    const label = (
      <>
        <MessageSquare /> {fetchError ? "Comments unknown" : formatCount(posts.length, "comment")} on #
        {pullRequest.number}
      </>
    );
    tabs.push({ id: "posts", label, panel: <Posts card={card} discussion={discussion} /> });
  }
  if (latestRun) {
    const label = (
      <>
        <RunIcon run={latestRun} /> <Text>{runStateLabel(latestRun)}</Text>
      </>
    );
    const panel = runs.map((run) => <RunPanel key={run.id} run={run} newest={run === latestRun} />);
    tabs.push({ id: "runs", label, panel });
  }
  if (!tabs.length) return null;
  const openTab = tabs.find((tab) => tab.id === id);
  return (
    <section className="verdicts card-checks follow-up" aria-label="Follow-up">
      <div className="check-chips">
        {tabs.map((tab) => (
          <button
            key={tab.id}
            aria-expanded={tab === openTab}
            onClick={() => setSelectedId(tab === openTab ? null : tab.id)}
          >
            {tab.label}
          </button>
        ))}
        {pullRequest?.draft && card.change_set_state === "open" && card.effect !== "reply" && (
          <Button variant="link" busy={markReady.isPending} onClick={() => markReady.mutate()}>
            Mark ready for review
          </Button>
        )}
      </div>
      {(openTab || markReady.error) && (
        <div className="check-panel">
          <ErrorNotice error={markReady.error} />
          {openTab?.panel}
        </div>
      )}
    </section>
  );
}
