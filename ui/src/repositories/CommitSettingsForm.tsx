import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Repository } from "../backend";
import { Button, Checkbox, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useUnsavedGuard } from "../components/unsavedGuard";
import { accountOf } from "../queries";

/** Edits a repository's committer, branch prefix, sign-off and signing. */
export function CommitSettingsForm({ repository }: { repository: Repository }) {
  const { committer, ...signing } = repository.commits;
  const saved = { ...committer, ...signing, prefix: repository.branch_prefix };
  const [edits, setEdits] = useState<Partial<typeof saved>>({});
  const edit = (patch: typeof edits) => setEdits({ ...edits, ...patch });
  const values = { ...saved, ...edits };
  const { name, email, sign_off, signed, prefix } = values;
  const unsaved = JSON.stringify(values) !== JSON.stringify(saved);
  useUnsavedGuard(
    `The commit settings of ${repository.name}`,
    unsaved ? [name, email, prefix].join("\n") : null,
  );
  const save = useMutation({
    mutationFn: () =>
      backend.setCommitStyle(repository.id, { committer: { name, email }, sign_off, signed }, prefix),
  });
  const privateEmail = accountOf(repository)?.private_email;

  return (
    <Form className="commits" onSubmit={() => save.mutate(undefined, { onSuccess: () => setEdits({}) })}>
      <div className="fields">
        <Field label="Committer name">
          <input required value={name} onChange={(event) => edit({ name: event.target.value })} />
        </Field>
        <Field label="Committer address">
          <input required value={email} onChange={(event) => edit({ email: event.target.value })} />
        </Field>
        <Field label="Branch prefix">
          <input value={prefix} onChange={(event) => edit({ prefix: event.target.value })} />
        </Field>
      </div>
      {privateEmail && privateEmail !== email && (
        <p className="muted">
          <button type="button" className="link" onClick={() => edit({ email: privateEmail })}>
            Use my private address
          </button>{" "}
          {privateEmail}
        </p>
      )}
      <Checkbox label="Sign off" checked={sign_off} onChange={(sign_off) => edit({ sign_off })}>
        Adds a Signed-off-by line that names the committer.
      </Checkbox>
      <Checkbox label="Sign commits" checked={signed} onChange={(signed) => edit({ signed })}>
        With your own git signing set-up. No card is ready until it is signed.
      </Checkbox>
      {unsaved && <ErrorNotice error={save.error} />}
      <div className="buttons">
        <span className="muted" role="status">
          {unsaved
            ? "Not saved yet"
            : save.isSuccess && "Saved. Waiting cards follow, and keep their branch."}
        </span>
        <Button type="submit" disabled={!unsaved} busy={save.isPending}>
          Save commit settings
        </Button>
      </div>
    </Form>
  );
}
