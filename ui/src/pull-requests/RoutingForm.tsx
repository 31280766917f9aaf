import type { FollowUp, Repository } from "../backend";
import { Button, Checkbox, Field, Select } from "../components/Form";
import { accountOf, useRunners } from "../queries";
import type { Draft } from "../repositories/useDraft";
import type { Navigate } from "../route";

type Props = { repository: Repository; draft: Draft; navigate: Navigate };

/** The fields that choose which agent answers comments on a repository's pull requests. */
export function RoutingForm({ repository, draft, navigate }: Props) {
  // On GitHub a mention would summon the vendor's own app too.
  const handleMark = accountOf(repository)?.provider === "github" ? "!" : "@";
  const runners = useRunners().data?.runners.map(({ agent }) => agent) ?? [];
  const values = draft.values.routing;
  const edit = (patch: Partial<FollowUp>) => draft.edit({ routing: { ...values, ...patch } });
  const agents = [...new Set([...runners, draft.stored.routing.agent])].filter(Boolean);
  if (!agents.length) {
    return (
      <p className="muted">
        Comments are shown on the card, and start nothing. To have an agent answer them,{" "}
        <Button variant="link" onClick={() => navigate({ page: "agents" })}>
          add one that Countersign can start
        </Button>
        .
      </p>
    );
  }
  const options = [["", "Nobody"] as const, ...agents.map((agent) => [agent, agent] as const)];
  return (
    <>
      <div className="fields">
        <Field label="Comments are answered by">
          <Select value={values.agent} options={options} onChange={(agent) => edit({ agent })} />
        </Field>
        <Field label="Word that calls it">
          <input
            disabled={!values.agent}
            placeholder={`${handleMark}${values.agent || "agent"}`}
            value={values.handle}
            onChange={({ target }) => edit({ handle: target.value })}
          />
        </Field>
        <Field label="Most runs for one change">
          <input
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
            Also starts the agent, with the end of the log.
          </Checkbox>
          <Checkbox
            label="A failed check"
            checked={values.failed_checks}
            onChange={(failed_checks) => edit({ failed_checks })}
          >
            Also starts the agent, unless one is listening already.
          </Checkbox>
        </>
      )}
      <p className="muted">
        Anybody with write access can then start that agent on this machine, by a review or with that word.
        What it makes still needs your click, or a grant.
      </p>
    </>
  );
}
