import { useMutation } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { backend, type LinkedRepository } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { useTrouble } from "../inbox/useInbox";
import { useGrants, useRepositories } from "../queries";
import type { Navigate } from "../route";

type Props = { onLink: (path: string) => void; navigate: Navigate };

/** The page that lists the linked repositories, by name. */
export function RepositoriesPage({ onLink, navigate }: Props) {
  const repositories = useRepositories();
  const sample = useMutation({ mutationFn: backend.createSample });
  const sorted = repositories.data?.toSorted((a, b) => a.repository.name.localeCompare(b.repository.name));
  return (
    <Page>
      <header>
        <h1>Repositories</h1>
        <Button busy={sample.isPending} onClick={() => sample.mutate()}>
          Try it on a sample
        </Button>
        <Button variant="primary" onClick={() => onLink("")}>
          Link a repository
        </Button>
      </header>
      <ErrorNotice error={repositories.error ?? sample.error} />
      {sorted?.length === 0 && (
        <p className="empty">
          No repository is linked yet. Link a clone, and agents can propose changes from it.
        </p>
      )}
      {!!sorted?.length && (
        <div className="box link-list repository-list">
          {sorted.map((linked) => (
            <RepositoryRow key={linked.repository.id} {...linked} navigate={navigate} />
          ))}
        </div>
      )}
    </Page>
  );
}

function RepositoryRow({ repository, destination, navigate }: LinkedRepository & { navigate: Navigate }) {
  const { id, name, path, target } = repository;
  const trouble = useTrouble(id);
  const grants = useGrants().data?.grants.filter(
    ({ repository_id, live, scope }) => repository_id === id && live && scope.kind === "standing",
  );
  return (
    <button className="box-row" title={path} onClick={() => navigate({ page: "repository", id })}>
      <span>
        <strong>
          <Text>{name}</Text>
        </strong>{" "}
        <span className="muted cut">
          <Text>{`${destination} · into ${target}`}</Text>
        </span>
      </span>
      {!!grants?.length && <span className="pill info">{formatCount(grants.length, "grant")}</span>}
      {trouble && <span className="pill bad">problem</span>}
      <ChevronRight className="muted" />
    </button>
  );
}
