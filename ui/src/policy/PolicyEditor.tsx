import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Repository } from "../backend";
import { Button, Form } from "../components/Form";
import { Failed, Notice } from "../components/Notice";
import { useUnsaved } from "../components/unsaved";

const EXAMPLE = `# For example:
# block = ["deploy/prod/**"]    never pushed
# confirm = ["migrations/**"]   you tick each file first
# target = "exact"              the target may not move at all`;

export function PolicyEditor({ repository }: { repository: Repository }) {
  const [draft, setDraft] = useState<{ toml: string; from: string } | null>(null);
  const save = useMutation({ mutationFn: (toml: string) => backend.setPolicy(repository.id, toml) });
  const toml = draft?.toml ?? repository.policy;
  const unsaved = toml !== repository.policy;
  useUnsaved(`The policy of ${repository.name}`, unsaved ? toml : null);
  return (
    <Form className="policy" onSubmit={() => save.mutate(toml, { onSuccess: () => setDraft(null) })}>
      <textarea
        className="mono"
        aria-label="Policy"
        rows={Math.max(4, toml.split("\n").length)}
        placeholder={EXAMPLE}
        value={toml}
        onChange={(event) => setDraft({ toml: event.target.value, from: draft?.from ?? repository.policy })}
      />
      {unsaved && <Failed error={save.error} />}
      {unsaved && draft?.from !== repository.policy && (
        <Notice
          tone="warn"
          title="The policy has changed since you began this edit, and saving undoes that."
          actions={<Button onClick={() => setDraft(null)}>Discard my edit</Button>}
        />
      )}
      <div className="buttons">
        <span className="muted" role="status">
          {unsaved ? "Not saved yet" : save.isSuccess && "Saved. It applies to waiting cards too."}
        </span>
        <Button type="submit" disabled={!unsaved} busy={save.isPending}>
          Save policy
        </Button>
      </div>
    </Form>
  );
}
