import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { backend, type LinkOutcome, type ProviderKind, type RemoteSuggestion } from "../backend";
import { Actions, Button, Field, Form, Select, Tick } from "../components/Form";
import { codeOf, Failed } from "../components/Notice";
import { useAccounts } from "../queries";
import { GH, PASTED, sourceOf, type Grant } from "./grant";
import { hostOf } from "./host";
import { HostDialog } from "./HostDialog";
import { NoKeychain } from "./NoKeychain";
import { TokenField } from "./TokenField";

const PROVIDERS: Record<ProviderKind, string> = {
  github: "GitHub",
  gitlab: "GitLab",
  gitea: "Gitea",
  forgejo: "Forgejo",
  git: "Plain git, no pull requests",
};
const NEW_TOKEN = "";

type Props = {
  path: string;
  remote: RemoteSuggestion;
  /** Whether pull requests go upstream, until the owner says otherwise. */
  forked: boolean;
  onLinked: (outcome: LinkOutcome) => unknown;
  onClose: () => void;
};

/** What Countersign read from one remote, for the owner to confirm or correct. */
export function DestinationForm({ path, remote, forked, onLinked, onClose }: Props) {
  const [provider, setProvider] = useState(remote.provider);
  const [typedUrl, setUrl] = useState(remote.provider_url ?? "");
  const [repository, setRepository] = useState(remote.repository ?? "");
  const [target, setTarget] = useState(remote.target);
  const [picked, setPicked] = useState(remote.account?.login);
  const [toUpstream, setToUpstream] = useState(forked);
  const [upstream, setUpstream] = useState(remote.upstream ?? "");
  const [connecting, setConnecting] = useState(false);
  const token = useRef<HTMLInputElement>(null);

  const hosted = provider !== "git";
  const url = hosted ? typedUrl : (remote.provider_url ?? "");
  const needsAccount = hosted || /^https?:/i.test(remote.url);
  const logins = (useAccounts().data ?? [])
    .filter((account) => account.url === url.trim().replace(/\/+$/, ""))
    .map((account) => account.login);
  const login = picked === NEW_TOKEN ? undefined : (logins.find((each) => each === picked) ?? logins[0]);

  const link = useMutation({
    mutationFn: async (grant: Grant) => {
      const given = grant.from === "gh" || token.current?.value;
      const account = given
        ? await backend.addAccount(provider, url, sourceOf(grant, token.current), grant.keep)
        : undefined;
      // The token is stored now, so a second try at the link does not send it again.
      if (account) {
        setUrl(account.url);
        setPicked(account.login);
      }
      return backend.link({
        path,
        remote: remote.name,
        provider,
        url: needsAccount ? url : null,
        login: needsAccount ? (account?.login ?? login ?? null) : null,
        repository: hosted ? repository.trim() : null,
        upstream: hosted && toUpstream ? upstream.trim() : null,
        target: target.trim(),
      });
    },
    onSuccess: onLinked,
  });

  const code = codeOf(link.error);
  const unreached = code === "unreachable" || (code === "invalid_argument" && /^\s*http:/i.test(url));
  const mend =
    unreached && hostOf(url) ? (
      <Button onClick={() => setConnecting(true)}>Connection…</Button>
    ) : (
      login &&
      (code === "auth_failed" || code === "keychain_unavailable") && (
        <Button
          onClick={() => {
            setPicked(NEW_TOKEN);
            link.reset();
          }}
        >
          Give a token…
        </Button>
      )
    );

  return (
    <>
      <Form onSubmit={() => link.mutate(PASTED)}>
        <div className="fields">
          <Field label="Provider">
            <Select
              value={provider}
              options={Object.entries(PROVIDERS) as [ProviderKind, string][]}
              onChange={setProvider}
            />
          </Field>
          {hosted && (
            <Field label="Web address">
              <input
                required
                placeholder="https://git.example.com"
                value={url}
                onChange={(event) => setUrl(event.target.value)}
              />
            </Field>
          )}
        </div>
        <div className="fields">
          {hosted && (
            <Field label="Repository">
              <input
                required
                placeholder="owner/name"
                value={repository}
                onChange={(event) => setRepository(event.target.value)}
              />
            </Field>
          )}
          <Field label="Target branch">
            <input required value={target} onChange={(event) => setTarget(event.target.value)} />
          </Field>
        </div>
        {hosted && (
          <Tick label="This is a fork" checked={toUpstream} onChange={setToUpstream}>
            Open its pull requests upstream.
          </Tick>
        )}
        {hosted && toUpstream && (
          <Field label="Upstream repository">
            <input
              required
              placeholder="owner/name"
              value={upstream}
              onChange={(event) => setUpstream(event.target.value)}
            />
          </Field>
        )}
        {needsAccount && logins.length > 0 && (
          <Field label="Account">
            <Select
              value={login ?? NEW_TOKEN}
              options={[...logins.map((each) => [each, each] as const), [NEW_TOKEN, "Use another token…"]]}
              onChange={setPicked}
            />
          </Field>
        )}
        {needsAccount && !login && (
          <TokenField
            ref={token}
            provider={provider}
            url={url}
            required={hosted}
            onGh={link.isPending ? null : () => link.mutate(GH)}
          />
        )}
        {link.isError && code === "keychain_unavailable" && !login ? (
          <NoKeychain onHold={() => link.mutate({ ...link.variables, keep: "until_quit" })} />
        ) : (
          <Failed error={link.error} actions={mend} />
        )}
        <Actions onCancel={onClose} busy={link.isPending}>
          Link repository
        </Actions>
      </Form>
      {connecting && <HostDialog url={url} onClose={() => setConnecting(false)} />}
    </>
  );
}
