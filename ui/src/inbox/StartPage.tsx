import { useMutation } from "@tanstack/react-query";
import icon from "../../../icons/icon.svg";
import { backend, type Inbox } from "../backend";
import { Command } from "../components/Command";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useRepositories } from "../queries";
import type { Navigate } from "../route";

type Props = { inbox: Inbox | undefined; error: unknown; onLink: () => void; navigate: Navigate };

/** The page beside an inbox with no cards. It is a welcome until there has been one. */
export function StartPage({ inbox, error, onLink, navigate }: Props) {
  const repositories = useRepositories();
  const sample = useMutation({ mutationFn: backend.createSample });
  if (repositories.isPending) return null;
  const names = sample.isPending ? [] : (repositories.data?.map(({ repository }) => repository.name) ?? []);
  const linkedNames = names.length > 3 ? "one of your repositories" : names.join(", ");
  if (inbox && names.length > 0 && inbox.entries.length + inbox.alerts.length > 0) {
    return (
      <div className="start">
        <img src={icon} alt="" width={88} height={88} />
        <h1>No cards to review</h1>
        <p className="muted">
          {inbox.alerts.length
            ? "The inbox lists what else waits for you."
            : "Finished work is in the search and under Activity."}
        </p>
        <ErrorNotice error={error} />
      </div>
    );
  }

  return (
    <div className="start">
      <img src={icon} alt="" width={88} height={88} />
      <h1>{linkedNames ? "Ready for the first proposal" : "Your agents propose. You countersign."}</h1>
      <p className="muted">
        {linkedNames
          ? `Start your agent in ${linkedNames} with this command, and ask it to push a change. That appears here as a card.`
          : "Read each change on a card and click once. Countersign pushes that exact commit to a branch of its own and opens a draft pull request. The agent is never given your token."}
      </p>
      {linkedNames && (
        <>
          <Command>countersign sandbox claude</Command>
          <small className="muted">
            It also takes codex, gemini and opencode. To run an agent outside the sandbox, connect it.
          </small>
        </>
      )}
      <div className="buttons">
        {linkedNames && <Button onClick={() => navigate({ page: "agents" })}>Connect an agent</Button>}
        <Button variant={linkedNames ? "plain" : "primary"} onClick={onLink}>
          Link a repository
        </Button>
        <Button busy={sample.isPending} onClick={() => sample.mutate()}>
          Try it on a sample
        </Button>
      </div>
      {!linkedNames && <small className="muted">The sample needs no account and no network.</small>}
      <ErrorNotice error={error ?? sample.error} />
    </div>
  );
}
