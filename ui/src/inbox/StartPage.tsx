import { useMutation } from "@tanstack/react-query";
import icon from "../../../icons/icon.svg";
import { backend } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useRepositories } from "../queries";
import type { Navigate } from "../route";

type Props = { error: unknown; onLink: () => void; navigate: Navigate };

/** The welcome page, shown until there is a card. */
export function StartPage({ error, onLink, navigate }: Props) {
  const repositories = useRepositories();
  const sample = useMutation({ mutationFn: backend.createSample });
  if (repositories.isPending) return null;
  const linkedNames =
    !sample.isPending && repositories.data?.map(({ repository }) => repository.name).join(", ");

  return (
    <div className="start">
      <img src={icon} alt="" width={88} height={88} />
      <h1>{linkedNames ? "Ready for the first proposal" : "Your agents propose. You countersign."}</h1>
      <p className="muted">
        {linkedNames
          ? `Connect an agent that works in ${linkedNames}. What it proposes appears here as a card.`
          : "Read each change on a card and click once. Countersign pushes that exact commit to a branch of its own and opens a draft pull request. The agent is never given your token."}
      </p>
      <div className="buttons">
        {linkedNames && (
          <Button variant="primary" onClick={() => navigate({ page: "agents" })}>
            Connect an agent
          </Button>
        )}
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
