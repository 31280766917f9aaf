import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Runner } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { WebLink } from "../components/WebLink";
import { useRunners } from "../queries";
import type { Navigate } from "../route";
import { RunnerDialog } from "./RunnerDialog";
import { RunPanel } from "./RunPanel";

const BLANK_RUNNER: Runner = { agent: "", command: "", timeout_seconds: 1800, read: [], write: [] };

/** Lists the agents that Countersign can start unattended, and their latest runs. */
export function RunnerList({ navigate }: { navigate: Navigate }) {
  const { data, error } = useRunners();
  const runs = useQuery({ queryKey: ["runs"], queryFn: backend.latestRuns }).data ?? [];
  const [editing, setEditing] = useState<Runner | null>(null);
  const remove = useMutation({ mutationFn: backend.removeRunner });
  return (
    <>
      <h2>Unattended runs</h2>
      <p className="muted">
        Countersign can start an agent to make the changes that you or a reviewer ask for. It works in a
        checkout of its own, inside a sandbox.
      </p>
      <ErrorNotice error={error ?? remove.error} />
      <div className="box">
        {data?.runners.map((runner) => (
          <div key={runner.agent} className="box-row">
            <div className="cut">
              <h3>
                <Text>{runner.agent}</Text>
              </h3>
              <code className="muted">
                <Text>{runner.command}</Text>
              </code>
            </div>
            <Button aria-label={`Edit ${runner.agent}`} onClick={() => setEditing(runner)}>
              Edit…
            </Button>
            <Button aria-label={`Remove ${runner.agent}`} onClick={() => remove.mutate(runner.agent)}>
              Remove
            </Button>
          </div>
        ))}
        <div className="box-row">
          <span className="muted">There are ready-made commands for Codex and Claude Code.</span>
          <Button onClick={() => setEditing(BLANK_RUNNER)}>Add an agent…</Button>
        </div>
      </div>
      {runs.length > 0 && (
        <div className="rules">
          <ul aria-label="Latest runs">
            {runs.map(({ run, repository, pull_request, proposal_id, newest }) => (
              <li key={run.id}>
                <p className="check-actions">
                  <Text>{repository}</Text>
                  {pull_request && <WebLink url={pull_request.url}>#{pull_request.number}</WebLink>}
                  {proposal_id && (
                    <Button variant="link" onClick={() => navigate({ page: "card", id: proposal_id })}>
                      Show the card
                    </Button>
                  )}
                </p>
                <RunPanel run={run} newest={newest} />
              </li>
            ))}
          </ul>
        </div>
      )}
      {editing && (
        <RunnerDialog runner={editing} presets={data?.presets ?? []} onClose={() => setEditing(null)} />
      )}
    </>
  );
}
