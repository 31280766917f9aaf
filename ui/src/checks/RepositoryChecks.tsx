import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Repository } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useCheckTrials } from "../queries";
import { BLANK_CHECK, CheckDialog, type FullCheckRule } from "./CheckDialog";
import { CheckIcon } from "./CheckIcon";
import { CheckPanel } from "./CheckPanel";

/** Lists and edits a repository's checks, along with the checks suggested from its files. */
export function RepositoryChecks({ repository }: { repository: Repository }) {
  const { id, target } = repository;
  const { data = [], error } = useCheckTrials(id);
  const trials = data.map((each) => ({ ...each, rule: { ...BLANK_CHECK, ...each.rule } }));
  const [editing, setEditing] = useState<FullCheckRule | null>(null);
  const [openName, setOpenName] = useState<string>();
  const savedRules = trials.filter(({ suggested }) => !suggested).map(({ rule }) => rule);
  /**
   * Saves the checks with `old` replaced by `rule`, or with `rule` appended if `old` is not saved. Without
   * `rule`, removes `old`.
   */
  const replaceRule = (old: FullCheckRule, rule?: FullCheckRule) => {
    const index = savedRules.findIndex(({ name }) => name === old.name);
    const replacement = rule ? [rule] : [];
    const rules =
      index < 0 ? [...savedRules, ...replacement] : savedRules.toSpliced(index, 1, ...replacement);
    return backend.setChecks(id, rules);
  };
  const mutation = useMutation({ mutationFn: (work: () => Promise<unknown>) => work() });
  const actionLink = (label: string, { name }: FullCheckRule, onClick: () => void) => (
    <Button variant="link" aria-label={`${label} ${name}`} onClick={onClick}>
      {label}
    </Button>
  );

  const renderRow = ({ rule, suggested, trial }: (typeof trials)[number]) => {
    const subject = { on: "target", repository_id: id, rule } as const;
    const required = rule.required && !suggested;
    const isOpen = openName === rule.name;
    const makeRequired = () => mutation.mutate(() => replaceRule(rule, { ...rule, required: true }));
    const toggleOutput = () => setOpenName(isOpen ? undefined : rule.name);
    const startTrial = () => {
      setOpenName(rule.name);
      mutation.mutate(() => backend.runCheck(subject, false));
    };
    return (
      <li key={rule.name}>
        <div className="rule-row">
          <div>
            <p className="rule-name">
              {trial && <CheckIcon state={trial.state} />}
              <strong>
                <Text>{rule.name}</Text>
              </strong>
              <span className={`pill ${required ? "good" : "info"}`}>{ruleLabel(suggested, required)}</span>
            </p>
            <code className="muted rule-command">
              <Text>{[rule.setup, rule.run].filter(Boolean).join(", then ")}</Text>
            </code>
          </div>
          <div className="check-actions">
            {!required &&
              (rule.hook || trial?.state === "passed") &&
              actionLink("Require", rule, makeRequired)}
            {trial
              ? actionLink(isOpen ? "Hide" : "Output", rule, toggleOutput)
              : actionLink("Try", rule, startTrial)}
            {actionLink("Edit", rule, () => setEditing({ ...rule, required }))}
            {!suggested && actionLink("Remove", rule, () => mutation.mutate(() => replaceRule(rule)))}
          </div>
        </div>
        {trial && isOpen && <CheckPanel check={trial} subject={subject} runnable />}
      </li>
    );
  };

  return (
    <div className="rules">
      <p className="muted">
        <Text>{`Each runs in a sandbox when a version arrives. Try one on ${target}, and require it once it passes.`}</Text>
      </p>
      {trials.length > 0 && <ul aria-label="Checks">{trials.map(renderRow)}</ul>}
      <ErrorNotice error={error ?? mutation.error} />
      <div className="check-actions">
        <Button variant="link" onClick={() => setEditing(BLANK_CHECK)}>
          Add a check…
        </Button>
        {savedRules.length > 0 && (
          <Button variant="link" onClick={() => mutation.mutate(() => backend.clearCheckCache(id))}>
            Clear the build cache
          </Button>
        )}
      </div>
      {editing && (
        <CheckDialog
          rule={editing}
          save={(rule) => replaceRule(editing, rule)}
          onClose={() => setEditing(null)}
        />
      )}
    </div>
  );
}

function ruleLabel(suggested: boolean, required: boolean): string {
  if (suggested) return "Suggested";
  return required ? "Required" : "Optional";
}
