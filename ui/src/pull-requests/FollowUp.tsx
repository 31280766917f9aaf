import { useMutation } from "@tanstack/react-query";
import { MessageSquare } from "lucide-react";
import { useState, type ReactNode } from "react";
import { backend, type Card } from "../backend";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import { RunMark, runInWords, RunPanel } from "../runs/RunPanel";
import { count } from "../words";
import { CiMark, ciInWords, CiResults } from "./CiResults";
import { Posts } from "./Posts";

type Tab = { id: string; label: ReactNode; panel: ReactNode };

/** What has happened since the push, and the runs that work on the change. */
export function FollowUp({ card }: { card: Card }) {
  const { discussion, pull_request: pull, runs } = card;
  const [run] = runs;
  // Until the owner has chosen, a run that is at work or went wrong shows itself.
  const [chosen, open] = useState<string | null>();
  const id = chosen === undefined && run && run.state !== "succeeded" ? "runs" : chosen;
  const ready = useMutation({ mutationFn: () => backend.markReady(card.proposal_id) });
  const tabs: Tab[] = [];
  if (discussion && pull) {
    const { ci, posts, unread } = discussion;
    if (ci) {
      const label = (
        <>
          <CiMark state={ci.state} /> {ciInWords(ci.state)}
        </>
      );
      tabs.push({ id: "ci", label, panel: <CiResults ci={ci} /> });
    }
    const label = (
      <>
        <MessageSquare /> {unread ? "Comments unknown" : count(posts.length, "comment")} on #{pull.number}
      </>
    );
    tabs.push({ id: "posts", label, panel: <Posts discussion={discussion} /> });
  }
  if (run) {
    const label = (
      <>
        <RunMark run={run} /> <Text>{runInWords(run)}</Text>
      </>
    );
    const panel = runs.map((each) => <RunPanel key={each.id} run={each} newest={each === run} />);
    tabs.push({ id: "runs", label, panel });
  }
  if (!tabs.length) return null;
  const opened = tabs.find((tab) => tab.id === id);
  return (
    <section className="verdicts card-checks follow-up" aria-label="Follow-up">
      <div className="check-chips">
        {tabs.map((tab) => (
          <button
            key={tab.id}
            aria-expanded={tab === opened}
            onClick={() => open(tab === opened ? null : tab.id)}
          >
            {tab.label}
          </button>
        ))}
        {pull?.draft && card.change_set_state === "open" && card.effect !== "reply" && (
          <Button look="link" busy={ready.isPending} onClick={() => ready.mutate()}>
            Mark ready for review
          </Button>
        )}
      </div>
      {(opened || ready.error) && (
        <div className="check-panel">
          <Failed error={ready.error} />
          {opened?.panel}
        </div>
      )}
    </section>
  );
}
