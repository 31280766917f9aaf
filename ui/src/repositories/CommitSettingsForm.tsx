import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Identity, type Repository } from "../backend";
import { Button, Checkbox, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useUnsavedGuard } from "../components/unsavedGuard";
import { accountOf } from "../queries";
import { BranchTemplateField } from "./BranchTemplateField";

/** Edits how a repository's commits are made and its branches are named. What is not set follows git. */
export function CommitSettingsForm({ repository, login }: { repository: Repository; login: string }) {
  const { git_config: git } = repository;
  const saved = { ...repository.commits, template: repository.branch_template };
  const [edits, setEdits] = useState<Partial<typeof saved>>({});
  const edit = (patch: typeof edits) => setEdits({ ...edits, ...patch });
  const values = { ...saved, ...edits };
  const { template, ...settings } = values;
  const { name, email } = settings.committer ?? git.identity;
  const editCommitter = (patch: Partial<Identity>) => edit({ committer: { name, email, ...patch } });
  const unsaved = JSON.stringify(values) !== JSON.stringify(saved);
  useUnsavedGuard(
    `The commit settings of ${repository.name}`,
    unsaved ? [name, email, template].join("\n") : null,
  );
  const save = useMutation({
    mutationFn: () => backend.setCommitSettings(repository.id, settings, template),
  });
  const privateEmail = accountOf(repository)?.private_email;

  return (
    <Form className="commits" onSubmit={() => save.mutate(undefined, { onSuccess: () => setEdits({}) })}>
      <div className="fields">
        <Field label="Committer name">
          <input required value={name} onChange={(event) => editCommitter({ name: event.target.value })} />
        </Field>
        <Field label="Committer address">
          <input required value={email} onChange={(event) => editCommitter({ email: event.target.value })} />
        </Field>
      </div>
      <p className="muted">
        {settings.committer === null && settings.signed === null ? (
          "These and signing follow the clone's git configuration."
        ) : (
          <Button variant="link" onClick={() => edit({ committer: null, signed: null })}>
            Follow the clone's git configuration
          </Button>
        )}
        {privateEmail && privateEmail !== email && (
          <>
            {" "}
            <Button variant="link" onClick={() => editCommitter({ email: privateEmail })}>
              Use my private address
            </Button>{" "}
            {privateEmail}
          </>
        )}
      </p>
      <Checkbox
        label="I am the author"
        checked={settings.author === "owner"}
        onChange={(own) => edit({ author: own ? "owner" : "agent" })}
      >
        A trailer names the agent. Otherwise the agent is the author.
      </Checkbox>
      <Checkbox label="Sign off" checked={settings.sign_off} onChange={(sign_off) => edit({ sign_off })}>
        Adds a Signed-off-by line that names the committer.
      </Checkbox>
      <Checkbox
        label="Sign commits"
        checked={settings.signed ?? git.sign}
        onChange={(signed) => edit({ signed })}
      >
        With your own git signing set-up. No card is ready until it is signed.
      </Checkbox>
      <BranchTemplateField template={template} login={login} onChange={(template) => edit({ template })} />
      {unsaved && <ErrorNotice error={save.error} />}
      <div className="buttons">
        <span className="muted" role="status">
          {unsaved
            ? "Not saved yet"
            : save.isSuccess && "Saved. Waiting cards follow. Pushed branches keep their names."}
        </span>
        <Button type="submit" disabled={!unsaved} busy={save.isPending}>
          Save commit settings
        </Button>
      </div>
    </Form>
  );
}
