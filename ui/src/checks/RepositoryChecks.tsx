import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type CheckRule, type Repository } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useCheckTrials } from "../queries";
import { BLANK_CHECK, CheckDialog, type FullCheckRule } from "./CheckDialog";
import { CheckIcon } from "./CheckIcon";
import { CheckPanel } from "./CheckPanel";

type Props = {
  repository: Repository;
  /** The checks as the owner has them, which may not be saved yet. */
  rules: CheckRule[];
  /** If it returns a promise, its failure is shown. */
  onChange: (rules: CheckRule[]) => unknown;
};

const filled = (rule: CheckRule): FullCheckRule => ({ ...BLANK_CHECK, ...rule });

/** Whether a trial of one check says how the other would do. */
const runsAlike = (one: CheckRule, other: CheckRule) =>
  JSON.stringify(filled({ ...one, required: false })) ===
  JSON.stringify(filled({ ...other, required: false }));

/** Lists and edits a repository's checks, along with the checks suggested from its files. */
export function RepositoryChecks({ repository, rules, onChange }: Props) {
  const { id, target } = repository;
  const { data: known = [], error } = useCheckTrials(id);
  const suggestions = known.filter(
    ({ rule, suggested }) => suggested && !rules.some(({ name }) => name === rule.name),
  );
  const rows = [...rules, ...suggestions.map(({ rule }) => rule)].map((rule, index) => ({
    rule: filled(rule),
    suggested: index >= rules.length,
    stored: known.find((each) => runsAlike(each.rule, rule)),
  }));
  const [editing, setEditing] = useState<FullCheckRule | null>(null);
  const [openName, setOpenName] = useState<string>();
  /** Replaces `old` by `rule`, or appends `rule` if `old` is not a check yet. Without `rule`, removes `old`. */
  const replaceRule = async (old: FullCheckRule, rule?: FullCheckRule) => {
    const index = rules.findIndex(({ name }) => name === old.name);
    const replacement = rule ? [rule] : [];
    await onChange(index < 0 ? [...rules, ...replacement] : rules.toSpliced(index, 1, ...replacement));
  };
  const mutation = useMutation({ mutationFn: (work: () => Promise<unknown>) => work() });
  const actionLink = (label: string, { name }: FullCheckRule, onClick: () => void) => (
    <Button variant="link" aria-label={`${label} ${name}`} onClick={onClick}>
      {label}
    </Button>
  );

  const renderRow = ({ rule, suggested, stored }: (typeof rows)[number], index: number) => {
    const trial = stored?.trial;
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
      <li key={`${index} ${rule.name}`}>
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
            {trial ? (
              actionLink(isOpen ? "Hide" : "Output", rule, toggleOutput)
            ) : stored ? (
              actionLink("Try", rule, startTrial)
            ) : (
              <span className="muted">Save to try it</span>
            )}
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
        <Text>{`A check is a command, such as your tests, that runs in a sandbox on each proposed change. Try one on ${target}, and require it once it passes.`}</Text>
      </p>
      {rows.length > 0 && <ul aria-label="Checks">{rows.map(renderRow)}</ul>}
      <ErrorNotice error={error ?? mutation.error} />
      <div className="group-actions">
        <Button onClick={() => setEditing(BLANK_CHECK)}>Add a check…</Button>
        {rules.length > 0 && (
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
