import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type FollowUp, type Repository } from "../backend";
import { Button, Checkbox, Field, Form, Select } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useUnsavedGuard } from "../components/unsavedGuard";
import { accountOf, usePolicyForm, useRunners } from "../queries";
import type { Navigate } from "../route";

const ROUTING_OFF: Required<FollowUp> = {
  agent: "",
  handle: "",
  rounds: 10,
  failed_ci: true,
  failed_checks: true,
};

/** The form that chooses which agent answers comments on a repository's pull requests. */
export function RoutingForm({ repository, navigate }: { repository: Repository; navigate: Navigate }) {
  const { id } = repository;
  // On GitHub a mention would summon the vendor's own app too.
  const handleMark = accountOf(repository)?.provider === "github" ? "!" : "@";
  const saved = { ...ROUTING_OFF, ...usePolicyForm(id).data?.follow_up };
  const runners = useRunners().data?.runners.map(({ agent }) => agent) ?? [];
  const [edits, setEdits] = useState<Partial<FollowUp>>({});
  const edit = (patch: typeof edits) => setEdits({ ...edits, ...patch });
  const values = { ...saved, ...edits };
  const unsaved = JSON.stringify(values) !== JSON.stringify(saved);
  useUnsavedGuard("Who answers comments", unsaved ? `${values.agent} ${values.handle}`.trim() : null);
  const save = useMutation({
    mutationFn: () => backend.changePolicy(id, { set: "follow_up", to: values.agent ? values : null }),
    onSuccess: () => setEdits({}),
  });
  const agents = [...new Set([...runners, saved.agent])].filter(Boolean);
  if (!agents.length) {
    return (
      <p className="muted">
        Comments are shown on the card, and start nothing. To have an agent answer them,{" "}
        <Button variant="link" onClick={() => navigate({ page: "agents" })}>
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
          <Select value={values.agent} options={options} onChange={(agent) => edit({ agent })} />
        </Field>
        <Field label="Handle">
          <input
            disabled={!values.agent}
            placeholder={`${handleMark}${values.agent || "agent"}`}
            value={values.handle}
            onChange={({ target }) => edit({ handle: target.value })}
          />
        </Field>
        <Field label="Most rounds">
          <input
            required
            disabled={!values.agent}
            type="number"
            min={1}
            max={100}
            value={values.rounds || ""}
            onChange={({ target }) => edit({ rounds: Number(target.value) })}
          />
        </Field>
      </div>
      {values.agent && (
        <>
          <Checkbox
            label="Failed CI"
            checked={values.failed_ci}
            onChange={(failed_ci) => edit({ failed_ci })}
          >
            Starts it too, with the end of the log.
          </Checkbox>
          <Checkbox
            label="A failed check"
            checked={values.failed_checks}
            onChange={(failed_checks) => edit({ failed_checks })}
          >
            Starts it too, unless an agent is listening.
          </Checkbox>
        </>
      )}
      <p className="muted">
        Anybody with write access can then start that agent on this machine, by a review or with the handle.
        What it makes still needs your click, or a grant.
      </p>
      <ErrorNotice error={save.error} />
      <div className="buttons">
        <Button type="submit" disabled={!unsaved} busy={save.isPending}>
          Save routing
        </Button>
      </div>
    </Form>
  );
}
