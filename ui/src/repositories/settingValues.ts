// A repository's settings as its page's fields hold them, and the calls that store them.

import {
  backend,
  type Access,
  type CheckRule,
  type CommitSettings,
  type FollowUp,
  type ImportRule,
  type PolicyChange,
  type PolicyForm,
  type Repository,
  type Rule,
  type RuleLevel,
  type TargetRule,
} from "../backend";
import { nonEmptyLines } from "../format";
import { fromTyped, toTyped, type TypedOptions } from "../pull-requests/OptionFields";
import type { Section } from "./sections";

export type Values = {
  commits: CommitSettings;
  template: string;
  pullRequests: TypedOptions;
  routing: Required<FollowUp>;
  checks: CheckRule[];
  target: TargetRule;
  imports: ImportRule;
  block: string;
  confirm: string;
  titlePattern: string;
  toml: string;
  newAgent: { name: string; access: Access };
  // The rest hold only what the owner has changed.
  levels: Partial<Record<Rule, RuleLevel>>;
  /** The fingerprints of values that are no longer marked as not a secret. */
  suspects: string[];
  access: Record<string, Access>;
  /** The command that each filter may run, or null if none. */
  filters: Record<string, string | null>;
};

export type Key = keyof Values;

type Description<T> = { section: Section; label: string; text?: (value: T) => string };

/** Where each value is edited, and how the question about unsaved input shows it. */
export const DESCRIPTIONS: { [K in Key]: Description<Values[K]> } = {
  filters: { section: "general", label: "Filters" },
  commits: {
    section: "commits",
    label: "Commit settings",
    text: ({ committer }) => (committer ? `${committer.name}\n${committer.email}` : ""),
  },
  template: { section: "commits", label: "Branch names", text: String },
  pullRequests: {
    section: "pull_requests",
    label: "Reviewers and labels",
    text: ({ reviewers, labels }) => `${reviewers}\n${labels}`.trim(),
  },
  routing: {
    section: "pull_requests",
    label: "Who answers comments",
    text: ({ agent, handle }) => `${agent} ${handle}`.trim(),
  },
  checks: {
    section: "checks",
    label: "Checks",
    text: (rules) => rules.map(({ name, run }) => `${name}: ${run}`).join("\n"),
  },
  target: { section: "policy", label: "If the target branch changes" },
  imports: { section: "policy", label: "Files that agents import" },
  block: { section: "policy", label: "Files that are never pushed", text: String },
  confirm: { section: "policy", label: "Files that I confirm first", text: String },
  titlePattern: { section: "policy", label: "Pattern for titles", text: String },
  levels: { section: "policy", label: "Findings" },
  suspects: { section: "policy", label: "Values that are not secrets" },
  toml: { section: "policy", label: "Policy as TOML", text: String },
  access: { section: "access", label: "Access of agents" },
  newAgent: { section: "access", label: "Another agent's name", text: ({ name }) => name },
};

/** Returns the stored values. `policy` is missing while it loads, or if it cannot be read. */
export const storedValues = (repository: Repository, policy: PolicyForm | undefined): Values => ({
  commits: repository.commits,
  template: repository.branch_template,
  pullRequests: toTyped(repository.pull_requests),
  routing: { agent: "", handle: "", rounds: 10, failed_ci: true, failed_checks: true, ...policy?.follow_up },
  checks: policy?.checks ?? [],
  target: policy?.target ?? "unrelated",
  imports: policy?.imports ?? "apply",
  block: policy?.block.join("\n") ?? "",
  confirm: policy?.confirm.join("\n") ?? "",
  titlePattern: policy?.title_pattern ?? "",
  toml: repository.policy,
  newAgent: { name: "", access: "propose" },
  levels: {},
  suspects: [],
  access: {},
  filters: {},
});

function policyChanges(edits: Partial<Values>): PolicyChange[] {
  const {
    block,
    confirm,
    titlePattern,
    target,
    imports,
    routing,
    checks,
    levels = {},
    suspects = [],
  } = edits;
  const changes: PolicyChange[] = [];
  if (block !== undefined) changes.push({ set: "block", to: nonEmptyLines(block) });
  if (confirm !== undefined) changes.push({ set: "confirm", to: nonEmptyLines(confirm) });
  if (titlePattern !== undefined) changes.push({ set: "title_pattern", to: titlePattern });
  if (target) changes.push({ set: "target", to: target });
  if (imports) changes.push({ set: "imports", to: imports });
  if (routing) changes.push({ set: "follow_up", to: routing.agent ? routing : null });
  if (checks) changes.push({ set: "checks", to: checks });
  for (const [rule, to] of Object.entries(levels)) changes.push({ set: "level", rule: rule as Rule, to });
  for (const fingerprint of suspects) changes.push({ set: "suspect", fingerprint });
  return changes;
}

/** Returns the calls that store `edits`, each with the values that it stores. */
export function saveSteps({ id, commits, branch_template }: Repository, edits: Partial<Values>) {
  const { pullRequests, newAgent, access = {}, filters = {} } = edits;
  const steps: { keys: Key[]; run: () => Promise<unknown> }[] = [
    {
      keys: [
        "toml",
        "block",
        "confirm",
        "titlePattern",
        "target",
        "imports",
        "routing",
        "checks",
        "levels",
        "suspects",
      ],
      run: () => backend.changePolicy(id, edits.toml ?? null, policyChanges(edits)),
    },
    {
      keys: ["commits", "template"],
      run: () => backend.setCommitSettings(id, edits.commits ?? commits, edits.template ?? branch_template),
    },
    {
      keys: ["pullRequests"],
      run: async () => pullRequests && backend.setPullRequestDefaults(id, fromTyped(pullRequests)),
    },
    {
      keys: ["access", "newAgent"],
      run: async () => {
        for (const [agent, level] of Object.entries(access)) await backend.setAccess(id, agent, level);
        if (newAgent?.name.trim()) await backend.setAccess(id, newAgent.name.trim(), newAgent.access);
      },
    },
    {
      keys: ["filters"],
      run: async () => {
        for (const [name, command] of Object.entries(filters)) {
          await (command === null ? backend.unpinFilter(id, name) : backend.pinFilter(id, name, command));
        }
      },
    },
  ];
  return steps.filter(({ keys }) => keys.some((key) => key in edits));
}
