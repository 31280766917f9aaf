import { useState, type ReactNode } from "react";
import type { LinkedRepository } from "../backend";
import { Button } from "../components/Form";
import { Group } from "../components/Group";
import { Text } from "../components/Text";
import { accountOf, useHosts } from "../queries";
import type { Navigate } from "../route";
import { hostOf } from "./host";
import { HostDialog } from "./HostDialog";
import { UnlinkDialog } from "./UnlinkDialog";

type Props = {
  linked: LinkedRepository;
  onLink: (path: string) => void;
  navigate: Navigate;
  /** What goes between the link and the offer to unlink. */
  children: ReactNode;
};

/** Shows where a repository is and where it pushes, with the buttons that change or remove that link. */
export function LinkDetails({
  linked: { repository, destination: destinationName },
  onLink,
  navigate,
  children,
}: Props) {
  const [unlinking, setUnlinking] = useState(false);
  const account = accountOf(repository);
  const { destination, remote } = repository;
  const url = destination.kind === "git" ? destination.url : account?.url;
  return (
    <>
      <div className="box">
        <dl className="particulars">
          <dt>Folder</dt>
          <dd>
            <code>
              <Text>{repository.path}</Text>
            </code>
          </dd>
          <dt>Pushes to</dt>
          <dd>
            <Text>{destinationName}</Text>
            {remote && (
              <span className="muted">
                {" "}
                · <Text>{`the clone's remote ${remote.name}`}</Text>
              </span>
            )}
          </dd>
          <dt>Default target</dt>
          <dd>
            <code>
              <Text>{repository.target}</Text>
            </code>
            {destination.kind === "provider" && destination.upstream && (
              <Text>{` of ${destination.upstream.path}`}</Text>
            )}
          </dd>
          {account && (
            <>
              <dt>Account</dt>
              <dd>
                <Button variant="link" onClick={() => navigate({ page: "accounts" })}>
                  <Text>{account.login}</Text>
                </Button>
              </dd>
            </>
          )}
          {url && /^https?:/i.test(url) && <ConnectionRow url={url} />}
        </dl>
        <div className="box-row">
          <span className="muted">Choose another remote, account or default target.</span>
          <Button onClick={() => onLink(repository.path)}>Change link…</Button>
        </div>
      </div>
      {children}
      <Group title="Unlink">
        <div className="box box-row">
          <span className="muted">
            Countersign forgets this repository. The clone and its remote stay as they are.
          </span>
          <Button onClick={() => setUnlinking(true)}>Unlink…</Button>
        </div>
      </Group>
      {unlinking && <UnlinkDialog repository={repository} onClose={() => setUnlinking(false)} />}
    </>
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
