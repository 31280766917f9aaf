import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Linked } from "../backend";
import { RepositoryChecks } from "../checks/RepositoryChecks";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import { RepositoryGrants } from "../grants/RepositoryGrants";
import type { Go } from "../place";
import { PolicyEditor } from "../policy/PolicyEditor";
import { PolicyForms } from "../policy/PolicyForms";
import { RoutingForm } from "../pull-requests/RoutingForm";
import { accountOf, useHosts, useRepositories } from "../queries";
import { Accounts } from "./Accounts";
import { CommitsForm } from "./CommitsForm";
import { Filters } from "./Filters";
import { hostOf } from "./host";
import { HostDialog } from "./HostDialog";
import { UnlinkDialog } from "./UnlinkDialog";

type Props = { onLink: (path: string) => void; go: Go };

export function Repositories({ onLink, go }: Props) {
  const repositories = useRepositories();
  const sample = useMutation({ mutationFn: backend.createSample });
  return (
    <Page>
      <header>
        <h1>Repositories</h1>
        <Button busy={sample.isPending} onClick={() => sample.mutate()}>
          Try it on a sample
        </Button>
        <Button look="primary" onClick={() => onLink("")}>
          Link a repository
        </Button>
      </header>
      <Failed error={repositories.error ?? sample.error} />
      {repositories.data?.length === 0 && <p className="muted">No repository is linked yet.</p>}
      {repositories.data?.map((linked) => (
        <RepositoryBox key={linked.repository.id} {...linked} onLink={onLink} go={go} />
      ))}
      <Accounts />
    </Page>
  );
}

function RepositoryBox({ repository, destination, agents, onLink, go }: Linked & Props) {
  const [unlinking, setUnlinking] = useState(false);
  const [account, to] = [accountOf(repository), repository.destination];
  const particulars = [
    destination,
    repository.remote && `the remote ${repository.remote.name}`,
    account && `as ${account.login}`,
  ];
  const url = to.kind === "git" ? to.url : account?.url;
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
      <dl className="particulars">
        <dt>Destination</dt>
        <dd>
          <Text>{particulars.filter(Boolean).join(", ")}</Text>
        </dd>
        {url && /^https?:/i.test(url) && <Connection url={url} />}
        <dt>Target</dt>
        <dd>
          <code>
            <Text>{repository.target}</Text>
          </code>
          {to.kind === "provider" && to.upstream && <Text>{` of ${to.upstream.path}`}</Text>}
        </dd>
        <dt>Commits</dt>
        <dd>
          <CommitsForm repository={repository} />
        </dd>
        <Filters id={repository.id} />
        <dt>Checks</dt>
        <dd>
          <RepositoryChecks repository={repository} />
        </dd>
        <dt>Grants</dt>
        <dd>
          <RepositoryGrants id={repository.id} agents={agents.map(({ agent }) => agent)} go={go} />
        </dd>
        {to.kind === "provider" && (
          <>
            <dt>Comments</dt>
            <dd>
              <RoutingForm id={repository.id} go={go} />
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

function Connection({ url }: { url: string }) {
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
        <Button look="link" onClick={() => setChanging(true)}>
          Change connection…
        </Button>
        {changing && <HostDialog url={url} onClose={() => setChanging(false)} />}
      </dd>
    </>
  );
}
