import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Repository } from "../backend";
import { Button, Field, Form, Tick } from "../components/Form";
import { Failed } from "../components/Notice";
import { useUnsaved } from "../components/unsaved";
import { accountOf } from "../queries";

export function CommitsForm({ repository }: { repository: Repository }) {
  const { committer, ...marks } = repository.commits;
  const saved = { ...committer, ...marks, prefix: repository.branch_prefix };
  const [edits, setEdits] = useState<Partial<typeof saved>>({});
  const edit = (more: typeof edits) => setEdits({ ...edits, ...more });
  const draft = { ...saved, ...edits };
  const { name, email, sign_off, signed, prefix } = draft;
  const unsaved = JSON.stringify(draft) !== JSON.stringify(saved);
  useUnsaved(`The commit settings of ${repository.name}`, unsaved ? [name, email, prefix].join("\n") : null);
  const save = useMutation({
    mutationFn: () =>
      backend.setCommitStyle(repository.id, { committer: { name, email }, sign_off, signed }, prefix),
  });
  const hidden = accountOf(repository)?.private_email;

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
      {hidden && hidden !== email && (
        <p className="muted">
          <button type="button" className="link" onClick={() => edit({ email: hidden })}>
            Use my private address
          </button>{" "}
          {hidden}
        </p>
      )}
      <Tick label="Sign off" checked={sign_off} onChange={(sign_off) => edit({ sign_off })}>
        Adds a Signed-off-by line that names the committer.
      </Tick>
      <Tick label="Sign commits" checked={signed} onChange={(signed) => edit({ signed })}>
        With your own git signing set-up. No card is ready until it is signed.
      </Tick>
      {unsaved && <Failed error={save.error} />}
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
