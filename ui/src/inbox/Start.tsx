import { useMutation } from "@tanstack/react-query";
import icon from "../../../icons/icon.svg";
import { backend } from "../backend";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import type { Go } from "../place";
import { useRepositories } from "../queries";

/** What the window shows until there is a card. */
export function Start({ failure, onLink, go }: { failure: unknown; onLink: () => void; go: Go }) {
  const repositories = useRepositories();
  const sample = useMutation({ mutationFn: backend.createSample });
  if (repositories.isPending) return null;
  const linked = !sample.isPending && repositories.data?.map(({ repository }) => repository.name).join(", ");

  return (
    <div className="start">
      <img src={icon} alt="" width={88} height={88} />
      <h1>{linked ? "Ready for the first proposal" : "Your agents propose. You countersign."}</h1>
      <p className="muted">
        {linked
          ? `Connect an agent that works in ${linked}. What it proposes appears here as a card.`
          : "Read each change on a card and click once. Countersign pushes that exact commit to a branch of its own and opens a draft pull request. The agent is never given your token."}
      </p>
      <div className="buttons">
        {linked && (
          <Button look="primary" onClick={() => go({ page: "agents" })}>
            Connect an agent
          </Button>
        )}
        <Button look={linked ? "plain" : "primary"} onClick={onLink}>
          Link a repository
        </Button>
        <Button busy={sample.isPending} onClick={() => sample.mutate()}>
          Try it on a sample
        </Button>
      </div>
      {!linked && <small className="muted">The sample needs no account and no network.</small>}
      <Failed error={failure ?? sample.error} />
    </div>
  );
}
