import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { backend, type LinkOutcome, type ProviderKind, type RemoteSuggestion } from "../backend";
import { Button, Checkbox, DialogActions, Field, Form, Select } from "../components/Form";
import { errorCode, ErrorNotice } from "../components/Notice";
import { useAccounts } from "../queries";
import { BranchTemplateField } from "./BranchTemplateField";
import { hostOf } from "./host";
import { HostDialog } from "./HostDialog";
import { NoKeychainNotice } from "./NoKeychainNotice";
import { PASTED_TOKEN, tokenSource, type TokenChoice } from "./tokenChoice";
import { TokenField } from "./TokenField";

const PROVIDERS: Record<ProviderKind, string> = {
  github: "GitHub",
  gitlab: "GitLab",
  gitea: "Gitea",
  forgejo: "Forgejo",
  git: "Plain git, no pull requests",
};
/** The value of the "Use another token…" option in the account list. */
const NEW_TOKEN = "";

type Props = {
  path: string;
  remote: RemoteSuggestion;
  /** The initial state of the "This is a fork" checkbox. */
  forked: boolean;
  /** The template of a clone that is linked already, or else empty. */
  currentTemplate: string;
  onLinked: (outcome: LinkOutcome) => unknown;
  onClose: () => void;
};

/**
 * The form that links a clone to one of its remotes. It is filled in with what Countersign detected, for
 * the owner to confirm or correct.
 */
export function DestinationForm({ path, remote, forked, currentTemplate, onLinked, onClose }: Props) {
  const [provider, setProvider] = useState(remote.provider);
  const [typedUrl, setTypedUrl] = useState(remote.provider_url ?? "");
  const [repository, setRepository] = useState(remote.repository ?? "");
  const [target, setTarget] = useState(remote.target);
  const [selectedLogin, setSelectedLogin] = useState(remote.account?.login);
  const [toUpstream, setToUpstream] = useState(forked);
  const [upstream, setUpstream] = useState(remote.upstream ?? "");
  /** Undefined until the owner edits it. */
  const [template, setTemplate] = useState<string>();
  /** Asked for only once a token has turned out unable to say whose it is. */
  const [typedLogin, setTypedLogin] = useState<string>();
  const [connecting, setConnecting] = useState(false);
  const token = useRef<HTMLInputElement>(null);

  const hosted = provider !== "git";
  const url = hosted ? typedUrl : (remote.provider_url ?? "");
  const needsAccount = hosted || /^https?:/i.test(remote.url);
  const logins = (useAccounts().data ?? [])
    .filter((account) => account.url === url.trim().replace(/\/+$/, ""))
    .map((account) => account.login);
  const login =
    selectedLogin === NEW_TOKEN ? undefined : (logins.find((each) => each === selectedLogin) ?? logins[0]);

  const link = useMutation({
    mutationFn: async (choice: TokenChoice) => {
      const hasNewToken = choice.tool ?? token.current?.value;
      const scope = typedLogin
        ? { login: typedLogin, covers: repository.trim() }
        : { login: null, covers: null };
      const account = hasNewToken
        ? await backend.addAccount(provider, url, tokenSource(choice, token.current), choice.keep, scope)
        : undefined;
      // The token is stored now. Select its account, so that a retry does not send the token again.
      if (account) {
        setTypedUrl(account.url);
        setSelectedLogin(account.login);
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
        branch_template: template ?? null,
      });
    },
    onSuccess: onLinked,
    onError: ({ message }) => {
      if (message.includes("read:user")) setTypedLogin(typedLogin ?? "");
    },
  });

  const code = errorCode(link.error);
  const unreachable = code === "unreachable" || (code === "invalid_argument" && /^\s*http:/i.test(url));
  const tokenFailed = code === "auth_failed" || code === "keychain_unavailable";

  function askForToken() {
    setSelectedLogin(NEW_TOKEN);
    link.reset();
  }

  function renderFixButton() {
    if (unreachable && hostOf(url)) return <Button onClick={() => setConnecting(true)}>Connection…</Button>;
    if (login && tokenFailed) return <Button onClick={askForToken}>Give a token…</Button>;
    return null;
  }

  return (
    <>
      <Form onSubmit={() => link.mutate(PASTED_TOKEN)}>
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
                onChange={(event) => setTypedUrl(event.target.value)}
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
          <Checkbox label="This is a fork" checked={toUpstream} onChange={setToUpstream}>
            Open its pull requests upstream.
          </Checkbox>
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
              onChange={setSelectedLogin}
            />
          </Field>
        )}
        {needsAccount && !login && (
          <TokenField
            ref={token}
            provider={provider}
            url={url}
            required={hosted}
            onSignIn={link.isPending ? null : link.mutate}
          />
        )}
        {typedLogin !== undefined && !login && (
          <Field label="Your login, for a token that is limited to this repository">
            <input value={typedLogin} onChange={(event) => setTypedLogin(event.target.value)} />
          </Field>
        )}
        <BranchTemplateField
          template={template ?? currentTemplate}
          login={login ?? "you"}
          onChange={setTemplate}
        />
        {link.isError && code === "keychain_unavailable" && !login ? (
          <NoKeychainNotice onKeepInMemory={() => link.mutate({ ...link.variables, keep: "until_quit" })} />
        ) : (
          <ErrorNotice error={link.error} actions={renderFixButton()} />
        )}
        <DialogActions onCancel={onClose} busy={link.isPending}>
          Link repository
        </DialogActions>
      </Form>
      {connecting && <HostDialog url={url} onClose={() => setConnecting(false)} />}
    </>
  );
}
