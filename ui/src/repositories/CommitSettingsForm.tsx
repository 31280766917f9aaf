import type { CommitSettings, Identity, Repository } from "../backend";
import { Button, Checkbox, Field } from "../components/Form";
import { Group } from "../components/Group";
import { accountOf } from "../queries";
import { BranchTemplateField } from "./BranchTemplateField";
import type { Draft } from "./useDraft";

type Props = { repository: Repository; login: string; draft: Draft };

/** Edits how a repository's commits are made and its branches are named. What is not set follows git. */
export function CommitSettingsForm({ repository, login, draft }: Props) {
  const { git_config: git } = repository;
  const { commits: settings, template } = draft.values;
  const edit = (patch: Partial<CommitSettings>) => draft.edit({ commits: { ...settings, ...patch } });
  const { name, email } = settings.committer ?? git.identity;
  const editCommitter = (patch: Partial<Identity>) => edit({ committer: { name, email, ...patch } });
  const privateEmail = accountOf(repository)?.private_email;

  return (
    <>
      <Group title="Commits">
        <div className="fields">
          <Field label="Committer name">
            <input value={name} onChange={(event) => editCommitter({ name: event.target.value })} />
          </Field>
          <Field label="Committer address">
            <input value={email} onChange={(event) => editCommitter({ email: event.target.value })} />
          </Field>
        </div>
        <p className="muted">
          {settings.committer === null && settings.signed === null ? (
            "The name, the address and signing follow the clone's git configuration."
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
          A line at the end of the message names the agent. Otherwise the agent is the author.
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
      </Group>
      <Group
        title="Branches"
        about="Each change is pushed to a new branch of its own. Pushed branches keep their names."
      >
        <BranchTemplateField
          template={template}
          login={login}
          onChange={(template) => draft.edit({ template })}
        />
      </Group>
    </>
  );
}
