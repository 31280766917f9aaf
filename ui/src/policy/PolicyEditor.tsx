import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Repository } from "../backend";
import { Button, Form } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { useUnsavedGuard } from "../components/unsavedGuard";

const EXAMPLE = `# For example:
# block = ["deploy/prod/**"]    never pushed
# confirm = ["migrations/**"]   you tick each file first
# target = "exact"              the target may not move at all`;

/**
 * Edits a repository's policy as raw TOML. It warns if the stored policy has changed since the edit began.
 */
export function PolicyEditor({ repository }: { repository: Repository }) {
  const [edit, setEdit] = useState<{ toml: string; basePolicy: string } | null>(null);
  const save = useMutation({ mutationFn: (toml: string) => backend.setPolicy(repository.id, toml) });
  const toml = edit?.toml ?? repository.policy;
  const unsaved = toml !== repository.policy;
  useUnsavedGuard(`The policy of ${repository.name}`, unsaved ? toml : null);
  return (
    <Form className="policy" onSubmit={() => save.mutate(toml, { onSuccess: () => setEdit(null) })}>
      <textarea
        className="mono"
        aria-label="Policy"
        rows={Math.max(4, toml.split("\n").length)}
        placeholder={EXAMPLE}
        value={toml}
        onChange={(event) =>
          setEdit({ toml: event.target.value, basePolicy: edit?.basePolicy ?? repository.policy })
        }
      />
      {unsaved && <ErrorNotice error={save.error} />}
      {unsaved && edit?.basePolicy !== repository.policy && (
        <Notice
          tone="warn"
          title="The policy has changed since you began this edit, and saving undoes that."
          actions={<Button onClick={() => setEdit(null)}>Discard my edit</Button>}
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
