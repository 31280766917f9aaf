import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type FollowUp, type RepositoryId } from "../backend";
import { Button, Field, Form, Select } from "../components/Form";
import { Failed } from "../components/Notice";
import { useUnsaved } from "../components/unsaved";
import type { Go } from "../place";
import { usePolicyForm, useRunners } from "../queries";

const OFF: Required<FollowUp> = { agent: "", handle: "", rounds: 10 };

/** Who answers comments on a repository's pull requests. */
export function RoutingForm({ id, go }: { id: RepositoryId; go: Go }) {
  const saved = { ...OFF, ...usePolicyForm(id).data?.follow_up };
  const runners = useRunners().data?.runners.map(({ agent }) => agent) ?? [];
  const [edits, setEdits] = useState<Partial<FollowUp>>({});
  const edit = (more: typeof edits) => setEdits({ ...edits, ...more });
  const draft = { ...saved, ...edits };
  const unsaved = JSON.stringify(draft) !== JSON.stringify(saved);
  useUnsaved("Who answers comments", unsaved ? `${draft.agent} ${draft.handle}`.trim() : null);
  const save = useMutation({
    mutationFn: () => backend.changePolicy(id, { set: "follow_up", to: draft.agent ? draft : null }),
    onSuccess: () => setEdits({}),
  });
  const agents = [...new Set([...runners, saved.agent])].filter(Boolean);
  if (!agents.length) {
    return (
      <p className="muted">
        Comments are shown on the card, and start nothing. To have an agent answer them,{" "}
        <Button look="link" onClick={() => go({ page: "agents" })}>
          say how to start one
        </Button>
        .
      </p>
    );
  }
  const options = [["", "Nobody"] as const, ...agents.map((agent) => [agent, agent] as const)];
  return (
    <Form className="commits" onSubmit={save.mutate}>
      <div className="fields">
        <Field label="Comments are answered by">
          <Select value={draft.agent} options={options} onChange={(agent) => edit({ agent })} />
        </Field>
        <Field label="Handle">
          <input
            disabled={!draft.agent}
            placeholder={`@${draft.agent || "agent"}`}
            value={draft.handle}
            onChange={({ target }) => edit({ handle: target.value })}
          />
        </Field>
        <Field label="Most rounds">
          <input
            required
            disabled={!draft.agent}
            type="number"
            min={1}
            max={100}
            value={draft.rounds || ""}
            onChange={({ target }) => edit({ rounds: Number(target.value) })}
          />
        </Field>
      </div>
      <p className="muted">
        Anybody with write access can then start that agent on this machine, by a review or with the handle.
        What it makes still needs your click, or a grant.
      </p>
      <Failed error={save.error} />
      <div className="buttons">
        <Button type="submit" disabled={!unsaved} busy={save.isPending}>
          Save routing
        </Button>
      </div>
    </Form>
  );
}
