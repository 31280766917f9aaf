import type { RepositoryId } from "../backend";
import { Button, Field, Select } from "../components/Form";
import { Group } from "../components/Group";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { usePolicyForm } from "../queries";
import type { Draft } from "../repositories/useDraft";
import { RuleLevels } from "./RuleLevels";

const TARGET_OPTIONS = [
  ["unrelated", "Push, unless the same files changed"],
  ["exact", "Never push: update the change first"],
] as const;
const IMPORT_OPTIONS = [
  ["apply", "Go straight into the change"],
  ["ask", "Each wait for my approval"],
] as const;

/**
 * Fields for the common policy settings. Each changes its own keys in the stored TOML, and leaves the rest
 * as it was written.
 */
export function PolicyForms({ id, draft }: { id: RepositoryId; draft: Draft }) {
  const { data: policy, error } = usePolicyForm(id);
  if (!policy) return <ErrorNotice error={error} />;
  const { values, edit } = draft;
  const rows = Math.max(3, values.block.split("\n").length, values.confirm.split("\n").length);
  const patternsField = (key: "block" | "confirm", label: string, example: string) => (
    <Field label={label}>
      <textarea
        className="mono"
        rows={rows}
        placeholder={example}
        value={values[key]}
        onChange={(event) => edit({ [key]: event.target.value })}
      />
    </Field>
  );
  const marks = policy.not_secret.filter(({ fingerprint }) => !values.suspects.includes(fingerprint));
  return (
    <>
      <Group title="Protected files" about="One pattern on each line, as in .gitignore.">
        <div className="fields">
          {patternsField("block", "Files that are never pushed", "such as deploy/prod/**")}
          {patternsField("confirm", "Files that I confirm first", "such as migrations/**")}
        </div>
      </Group>
      <Group title="Before a push">
        <div className="fields">
          <Field label="If the target branch changes before I push">
            <Select value={values.target} options={TARGET_OPTIONS} onChange={(target) => edit({ target })} />
          </Field>
          <Field label="Files that agents import">
            <Select
              value={values.imports}
              options={IMPORT_OPTIONS}
              onChange={(imports) => edit({ imports })}
            />
          </Field>
        </div>
        <Field label="Pattern for titles">
          <input
            className="mono"
            placeholder="conventional, or a regular expression"
            value={values.titlePattern}
            onChange={(event) => edit({ titlePattern: event.target.value })}
          />
        </Field>
      </Group>
      <Group
        title="Findings"
        about="What happens when a change holds a secret, edits CI, or does something else that is risky."
      >
        <RuleLevels rules={policy.rules} draft={draft} />
        {marks.map(({ path, fingerprint }) => (
          <p key={fingerprint} className="not-secret">
            <span className="muted">You marked a value as not a secret in</span>{" "}
            <code>
              <Text>{path || "a message"}</Text>
            </code>
            {" · "}
            <Button variant="link" onClick={() => edit({ suspects: [...values.suspects, fingerprint] })}>
              Take back
            </Button>
          </p>
        ))}
      </Group>
    </>
  );
}
