import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type PolicyChange, type PolicyForm, type RepositoryId } from "../backend";
import { Button, Field, Form, Select } from "../components/Form";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import { useUnsaved } from "../components/unsaved";
import { usePolicyForm } from "../queries";
import { linesOf } from "../words";
import { RuleLevels } from "./RuleLevels";

const TARGETS = [
  ["unrelated", "May move in other files"],
  ["exact", "May not move at all"],
] as const;
const IMPORTS = [
  ["apply", "Go into the change set"],
  ["ask", "Each wait for my approval"],
] as const;

const useChange = (id: RepositoryId) =>
  useMutation({ mutationFn: (change: PolicyChange) => backend.changePolicy(id, change) });

/** Each form edits the stored TOML, and leaves the rest of it as it was written. */
export function PolicyForms({ id }: { id: RepositoryId }) {
  const { data: policy, error } = usePolicyForm(id);
  const change = useChange(id);
  if (!policy) return <Failed error={error} />;
  return (
    <>
      <div className="fields">
        <Field label="Once a card is drawn, the target">
          <Select
            value={policy.target}
            options={TARGETS}
            onChange={(to) => change.mutate({ set: "target", to })}
          />
        </Field>
        <Field label="Files that agents import">
          <Select
            value={policy.imports}
            options={IMPORTS}
            onChange={(to) => change.mutate({ set: "imports", to })}
          />
        </Field>
      </div>
      <PatternsForm id={id} policy={policy} />
      <RuleLevels rules={policy.rules} onChange={change.mutate} />
      {policy.not_secret.map(({ path, fingerprint }) => (
        <p key={fingerprint}>
          <span className="muted">You marked a value as not a secret in</span>{" "}
          <code>
            <Text>{path || "a message"}</Text>
          </code>
          {" · "}
          <Button look="link" onClick={() => change.mutate({ set: "suspect", fingerprint })}>
            Take back
          </Button>
        </p>
      ))}
      <Failed error={change.error} />
    </>
  );
}

function PatternsForm({ id, policy }: { id: RepositoryId; policy: PolicyForm }) {
  const saved = { block: policy.block.join("\n"), confirm: policy.confirm.join("\n") };
  const [edits, setEdits] = useState<Partial<typeof saved>>({});
  const draft = { ...saved, ...edits };
  const unsaved = draft.block !== saved.block || draft.confirm !== saved.confirm;
  useUnsaved("Files that are never pushed", draft.block === saved.block ? null : draft.block);
  useUnsaved("Files that I confirm first", draft.confirm === saved.confirm ? null : draft.confirm);
  const save = useChange(id);
  const rows = Math.max(2, ...Object.values(draft).map((text) => text.split("\n").length));
  const field = (key: keyof typeof saved, label: string, example: string) => (
    <Field label={label}>
      <textarea
        className="mono"
        rows={rows}
        placeholder={example}
        value={draft[key]}
        onChange={(event) => setEdits({ ...edits, [key]: event.target.value })}
      />
    </Field>
  );
  const submit = () =>
    save.mutate(
      { set: "patterns", block: linesOf(draft.block), confirm: linesOf(draft.confirm) },
      { onSuccess: () => setEdits({}) },
    );
  return (
    <Form onSubmit={submit}>
      <div className="fields">
        {field("block", "Files that are never pushed", "such as deploy/prod/**")}
        {field("confirm", "Files that I confirm first", "such as migrations/**")}
      </div>
      {unsaved && <Failed error={save.error} />}
      <div className="buttons">
        <span className="muted" role="status">
          {unsaved
            ? "Not saved yet"
            : save.isSuccess
              ? "Saved. They apply to waiting cards too."
              : "One pattern a line, as in .gitignore"}
        </span>
        <Button type="submit" disabled={!unsaved} busy={save.isPending}>
          Save patterns
        </Button>
      </div>
    </Form>
  );
}
