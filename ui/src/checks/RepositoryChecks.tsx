import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Repository } from "../backend";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import { useCheckTrials } from "../queries";
import { BLANK_CHECK, CheckDialog, type WholeRule } from "./CheckDialog";
import { CheckMark } from "./CheckMark";
import { CheckPanel } from "./CheckPanel";

/** The checks that a repository has, and those that its files suggest. */
export function RepositoryChecks({ repository }: { repository: Repository }) {
  const { id, target } = repository;
  const { data = [], error } = useCheckTrials(id);
  const trials = data.map((each) => ({ ...each, rule: { ...BLANK_CHECK, ...each.rule } }));
  const [editing, edit] = useState<WholeRule | null>(null);
  const [opened, open] = useState<string>();
  const kept = trials.filter(({ suggested }) => !suggested).map(({ rule }) => rule);
  /** Puts `rule` where `old` stands in the policy, or at its end. No rule takes `old` out. */
  const replace = (old: WholeRule, rule?: WholeRule) => {
    const at = kept.findIndex(({ name }) => name === old.name);
    const now = rule ? [rule] : [];
    return backend.setChecks(
      id,
      at < 0 ? [...kept, ...now] : [...kept.slice(0, at), ...now, ...kept.slice(at + 1)],
    );
  };
  const act = useMutation({ mutationFn: (work: () => Promise<unknown>) => work() });
  const action = (words: string, { name }: WholeRule, onClick: () => void) => (
    <Button look="link" aria-label={`${words} ${name}`} onClick={onClick}>
      {words}
    </Button>
  );

  const row = ({ rule, suggested, trial }: (typeof trials)[number]) => {
    const subject = { on: "target", repository_id: id, rule } as const;
    const required = rule.required && !suggested;
    return (
      <li key={rule.name}>
        <div className="rule-row">
          <div>
            <p className="rule-name">
              {trial && <CheckMark state={trial.state} />}
              <strong>
                <Text>{rule.name}</Text>
              </strong>
              <span className={`pill ${required ? "good" : "info"}`}>
                {suggested ? "Suggested" : required ? "Required" : "Optional"}
              </span>
            </p>
            <code className="muted">
              <Text>{[rule.setup, rule.run].filter(Boolean).join(", then ")}</Text>
            </code>
          </div>
          <div className="check-actions">
            {!required &&
              trial?.state === "passed" &&
              action("Require", rule, () => act.mutate(() => replace(rule, { ...rule, required: true })))}
            {trial
              ? action(opened === rule.name ? "Hide" : "Output", rule, () =>
                  open(opened === rule.name ? undefined : rule.name),
                )
              : action("Try", rule, () => {
                  open(rule.name);
                  act.mutate(() => backend.runCheck(subject, false));
                })}
            {action("Edit", rule, () => edit({ ...rule, required }))}
            {!suggested && action("Remove", rule, () => act.mutate(() => replace(rule)))}
          </div>
        </div>
        {trial && opened === rule.name && <CheckPanel check={trial} subject={subject} runnable />}
      </li>
    );
  };

  return (
    <div className="rules">
      <p className="muted">
        <Text>{`Each runs in a sandbox when a version arrives. Try one on ${target}, and require it once it passes.`}</Text>
      </p>
      {trials.length > 0 && <ul aria-label="Checks">{trials.map(row)}</ul>}
      <Failed error={error ?? act.error} />
      <div className="check-actions">
        <Button look="link" onClick={() => edit(BLANK_CHECK)}>
          Add a check…
        </Button>
        {kept.length > 0 && (
          <Button look="link" onClick={() => act.mutate(() => backend.clearCheckCache(id))}>
            Clear the build cache
          </Button>
        )}
      </div>
      {editing && (
        <CheckDialog rule={editing} save={(rule) => replace(editing, rule)} onClose={() => edit(null)} />
      )}
    </div>
  );
}
