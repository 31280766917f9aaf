import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type LinkedRepository } from "../backend";
import { RepositoryChecks } from "../checks/RepositoryChecks";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import { RepositoryGrants } from "../grants/RepositoryGrants";
import { useInbox } from "../inbox/useInbox";
import { PolicyEditor } from "../policy/PolicyEditor";
import { PolicyForms } from "../policy/PolicyForms";
import { DefaultsForm } from "../pull-requests/DefaultsForm";
import { RoutingForm } from "../pull-requests/RoutingForm";
import { accountOf, useHosts, useRepositories } from "../queries";
import type { Navigate } from "../route";
import { Accounts } from "./Accounts";
import { CleanFilters } from "./CleanFilters";
import { CommitSettingsForm } from "./CommitSettingsForm";
import { hostOf } from "./host";
import { HostDialog } from "./HostDialog";
import { UnlinkDialog } from "./UnlinkDialog";

type Props = { onLink: (path: string) => void; navigate: Navigate };

/** The page with every linked repository's settings, and the accounts. */
export function RepositoriesPage({ onLink, navigate }: Props) {
  const repositories = useRepositories();
  const sample = useMutation({ mutationFn: backend.createSample });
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
      {repositories.data?.length === 0 && <p className="muted">No repository is linked yet.</p>}
      {repositories.data?.map((linked) => (
        <RepositoryBox key={linked.repository.id} {...linked} onLink={onLink} navigate={navigate} />
      ))}
      <Accounts />
    </Page>
  );
}

function RepositoryBox({
  repository,
  destination: destinationName,
  agents,
  login,
  onLink,
  navigate,
}: LinkedRepository & Props) {
  const [unlinking, setUnlinking] = useState(false);
  const trouble = useInbox().data?.troubles.find((it) => it.repository_id === repository.id);
  const account = accountOf(repository);
  const { destination } = repository;
  const destinationParts = [
    destinationName,
    repository.remote && `the remote ${repository.remote.name}`,
    account && `as ${account.login}`,
  ];
  const url = destination.kind === "git" ? destination.url : account?.url;
  return (
    <section className="box" aria-label={repository.name}>
      <div className="box-row">
        <div>
          <h2>
            <Text>{repository.name}</Text>
          </h2>
          <code className="muted">
            <Text>{repository.path}</Text>
          </code>
        </div>
        <Button onClick={() => onLink(repository.path)}>Change link…</Button>
        <Button onClick={() => setUnlinking(true)}>Unlink…</Button>
      </div>
      {unlinking && <UnlinkDialog repository={repository} onClose={() => setUnlinking(false)} />}
      <ErrorNotice error={trouble?.error} tone="warn" />
      <dl className="particulars">
        <dt>Destination</dt>
        <dd>
          <Text>{destinationParts.filter(Boolean).join(", ")}</Text>
        </dd>
        {url && /^https?:/i.test(url) && <ConnectionRow url={url} />}
        <dt>Default target</dt>
        <dd>
          <code>
            <Text>{repository.target}</Text>
          </code>
          {destination.kind === "provider" && destination.upstream && (
            <Text>{` of ${destination.upstream.path}`}</Text>
          )}
        </dd>
        <dt>Commits</dt>
        <dd>
          <CommitSettingsForm repository={repository} login={login} />
        </dd>
        <CleanFilters id={repository.id} />
        <dt>Checks</dt>
        <dd>
          <RepositoryChecks repository={repository} />
        </dd>
        <dt>Grants</dt>
        <dd>
          <RepositoryGrants
            id={repository.id}
            agents={agents.map(({ agent }) => agent)}
            navigate={navigate}
          />
        </dd>
        {destination.kind === "provider" && (
          <>
            <dt>Pull requests</dt>
            <dd>
              <DefaultsForm repository={repository} />
            </dd>
            <dt>Comments</dt>
            <dd>
              <RoutingForm repository={repository} navigate={navigate} />
            </dd>
          </>
        )}
        <dt>Policy</dt>
        <dd className="policy-forms">
          <PolicyForms id={repository.id} />
        </dd>
        <dt>As TOML</dt>
        <dd>
          <PolicyEditor repository={repository} />
        </dd>
      </dl>
    </section>
  );
}

function ConnectionRow({ url }: { url: string }) {
  const host = useHosts().data?.find(({ name }) => name === hostOf(url));
  const [changing, setChanging] = useState(false);
  const secure = /^https:/i.test(url);
  const allowed = [
    secure ? "HTTPS" : "Plain http",
    host?.ca && "with an extra certificate authority",
    host?.plain_http && (secure ? "plain http allowed too" : "allowed by you"),
  ];
  return (
    <>
      <dt>Connection</dt>
      <dd>
        {allowed.filter(Boolean).join(", ")} ·{" "}
        <Button variant="link" onClick={() => setChanging(true)}>
          Change connection…
        </Button>
        {changing && <HostDialog url={url} onClose={() => setChanging(false)} />}
      </dd>
    </>
  );
}
