import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type PolicyChange, type PolicyForm, type RepositoryId } from "../backend";
import { Button, Field, Form, Select } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useUnsavedGuard } from "../components/unsavedGuard";
import { nonEmptyLines } from "../format";
import { usePolicyForm } from "../queries";
import { RuleLevels } from "./RuleLevels";

const TARGET_OPTIONS = [
  ["unrelated", "May move in other files"],
  ["exact", "May not move at all"],
] as const;
const IMPORT_OPTIONS = [
  ["apply", "Go into the change set"],
  ["ask", "Each wait for my approval"],
] as const;

const usePolicyChange = (id: RepositoryId) =>
  useMutation({ mutationFn: (change: PolicyChange) => backend.changePolicy(id, change) });

/**
 * Forms for the common policy settings. Each changes its own keys in the stored TOML, and leaves the rest
 * as it was written.
 */
export function PolicyForms({ id }: { id: RepositoryId }) {
  const { data: policy, error } = usePolicyForm(id);
  const change = usePolicyChange(id);
  if (!policy) return <ErrorNotice error={error} />;
  return (
    <>
      <div className="fields">
        <Field label="Before I push, the target branch">
          <Select
            value={policy.target}
            options={TARGET_OPTIONS}
            onChange={(to) => change.mutate({ set: "target", to })}
          />
        </Field>
        <Field label="Files that agents import">
          <Select
            value={policy.imports}
            options={IMPORT_OPTIONS}
            onChange={(to) => change.mutate({ set: "imports", to })}
          />
        </Field>
      </div>
      <PatternsForm id={id} policy={policy} />
      <TitlePatternForm id={id} saved={policy.title_pattern} />
      <RuleLevels rules={policy.rules} onChange={change.mutate} />
      {policy.not_secret.map(({ path, fingerprint }) => (
        <p key={fingerprint}>
          <span className="muted">You marked a value as not a secret in</span>{" "}
          <code>
            <Text>{path || "a message"}</Text>
          </code>
          {" · "}
          <Button variant="link" onClick={() => change.mutate({ set: "suspect", fingerprint })}>
            Take back
          </Button>
        </p>
      ))}
      <ErrorNotice error={change.error} />
    </>
  );
}

/** Edits the path patterns that block a push or need confirming. */
function PatternsForm({ id, policy }: { id: RepositoryId; policy: PolicyForm }) {
  const saved = { block: policy.block.join("\n"), confirm: policy.confirm.join("\n") };
  const [edits, setEdits] = useState<Partial<typeof saved>>({});
  const values = { ...saved, ...edits };
  const unsaved = values.block !== saved.block || values.confirm !== saved.confirm;
  useUnsavedGuard("Files that are never pushed", values.block === saved.block ? null : values.block);
  useUnsavedGuard("Files that I confirm first", values.confirm === saved.confirm ? null : values.confirm);
  const save = usePolicyChange(id);
  const rows = Math.max(2, ...Object.values(values).map((text) => text.split("\n").length));
  const field = (key: keyof typeof saved, label: string, example: string) => (
    <Field label={label}>
      <textarea
        className="mono"
        rows={rows}
        placeholder={example}
        value={values[key]}
        onChange={(event) => setEdits({ ...edits, [key]: event.target.value })}
      />
    </Field>
  );
  const submit = () =>
    save.mutate(
      { set: "patterns", block: nonEmptyLines(values.block), confirm: nonEmptyLines(values.confirm) },
      { onSuccess: () => setEdits({}) },
    );
  const savedHint = save.isSuccess
    ? "Saved. They apply to waiting cards too."
    : "One pattern a line, as in .gitignore";
  return (
    <Form onSubmit={submit}>
      <div className="fields">
        {field("block", "Files that are never pushed", "such as deploy/prod/**")}
        {field("confirm", "Files that I confirm first", "such as migrations/**")}
      </div>
      {unsaved && <ErrorNotice error={save.error} />}
      <div className="buttons">
        <span className="muted" role="status">
          {unsaved ? "Not saved yet" : savedHint}
        </span>
        <Button type="submit" disabled={!unsaved} busy={save.isPending}>
          Save patterns
        </Button>
      </div>
    </Form>
  );
}

function TitlePatternForm({ id, saved }: { id: RepositoryId; saved: string }) {
  const [edited, setEdited] = useState<string>();
  const pattern = edited ?? saved;
  useUnsavedGuard("Pattern for titles", pattern === saved ? null : pattern);
  const save = usePolicyChange(id);
  return (
    <Form
      onSubmit={() =>
        save.mutate({ set: "title_pattern", to: pattern }, { onSuccess: () => setEdited(undefined) })
      }
    >
      <div className="fields">
        <Field label="Pattern for titles">
          <input
            className="mono"
            placeholder="conventional, or a regular expression"
            value={pattern}
            onChange={(event) => setEdited(event.target.value)}
          />
        </Field>
        <Button type="submit" disabled={pattern === saved} busy={save.isPending}>
          Save title pattern
        </Button>
      </div>
      {pattern !== saved && <ErrorNotice error={save.error} />}
    </Form>
  );
}
