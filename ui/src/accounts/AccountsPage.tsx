import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Account, type Credential } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import { accountOf, useAccounts, useRepositories } from "../queries";
import { hostOf } from "../repositories/host";
import { ReplaceTokenDialog } from "../repositories/ReplaceTokenDialog";
import { TOOL_NAMES } from "../repositories/tokenChoice";
import type { Navigate } from "../route";

/** The page that lists each provider account, with its tokens and the repositories that use it. */
export function AccountsPage({ onLink, navigate }: { onLink: () => void; navigate: Navigate }) {
  const accounts = useAccounts();
  const credentials = useQuery({ queryKey: ["credentials"], queryFn: backend.credentials });
  const repositories = useRepositories().data?.map(({ repository }) => repository) ?? [];

  function renderAccount(account: Account) {
    const isOwn = (other: { url: string; login: string } | null) =>
      other?.url === account.url && other.login === account.login;
    const users = repositories.filter((repository) => isOwn(accountOf(repository)));
    return (
      <li key={`${account.url} ${account.login}`} className="box">
        <div className="box-row">
          <div>
            <h2>
              <Text>{account.login}</Text>{" "}
              <span className="muted">on {hostOf(account.url) ?? account.url}</span>
            </h2>
            <p className="muted account-users">
              {users.length ? "Used by" : "No repository uses it."}
              {users.map(({ id, name }) => (
                <Button key={id} variant="link" onClick={() => navigate({ page: "repository", id })}>
                  <Text>{name}</Text>
                </Button>
              ))}
            </p>
          </div>
        </div>
        {credentials.data?.filter(isOwn).map((credential) => (
          <TokenRow key={credential.covers} account={account} credential={credential} />
        ))}
      </li>
    );
  }

  return (
    <Page>
      <header>
        <h1>Accounts</h1>
        <Button onClick={onLink}>Link a repository</Button>
      </header>
      <p className="muted">
        Countersign pushes with your access tokens. They stay in your system keychain, and no agent is given
        one. You add an account when you link a repository that needs it.
      </p>
      <ErrorNotice error={accounts.error ?? credentials.error} />
      {accounts.data?.length === 0 ? (
        <p className="empty">No account yet.</p>
      ) : (
        <ul className="boxes" aria-label="Accounts">
          {accounts.data?.map(renderAccount)}
        </ul>
      )}
    </Page>
  );
}

type Props = { account: Account; credential: Credential };

function TokenRow({ account, credential }: Props) {
  const { covers, tool } = credential;
  const [dialog, setDialog] = useState<"replace" | "remove" | null>(null);
  const close = () => setDialog(null);
  return (
    <div className="box-row">
      <p>
        <Text>{covers ? `Token for ${covers} only` : "Token for all its repositories"}</Text>
        {tool && <span className="muted"> · renewed through {TOOL_NAMES[tool]}</span>}
      </p>
      <Button onClick={() => setDialog("replace")}>Replace token…</Button>
      <Button onClick={() => setDialog("remove")}>Remove…</Button>
      {dialog === "replace" && <ReplaceTokenDialog account={account} path={covers} onClose={close} />}
      {dialog === "remove" && <RemoveTokenDialog account={account} credential={credential} onClose={close} />}
    </div>
  );
}

function RemoveTokenDialog({ account, credential, onClose }: Props & { onClose: () => void }) {
  const remove = useMutation({
    mutationFn: () => backend.removeToken(account, credential.covers),
    onSuccess: onClose,
  });
  return (
    <Dialog
      title={`Remove the token of ${account.login}${credential.covers ? ` for ${credential.covers}` : ""}?`}
      onClose={onClose}
    >
      <p>
        It is deleted from your keychain, and nothing can be pushed with it until you add it again. It stays
        valid at {account.url} until you revoke it there.
      </p>
      <ErrorNotice error={remove.error} />
      <DialogActions
        onCancel={onClose}
        variant="danger"
        busy={remove.isPending}
        onClick={() => remove.mutate()}
      >
        Remove token
      </DialogActions>
    </Dialog>
  );
}
