import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Account, type Credential } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useAccounts } from "../queries";
import { ReplaceTokenDialog } from "./ReplaceTokenDialog";
import { TOOL_NAMES } from "./tokenChoice";

/** Lists each token of the provider accounts, with buttons to replace or remove it. */
export function Accounts() {
  const accounts = useAccounts().data ?? [];
  const credentials = useQuery({ queryKey: ["credentials"], queryFn: backend.credentials }).data ?? [];
  if (!accounts.length) return null;
  const rowsOf = (account: Account) =>
    credentials
      .filter(({ url, login }) => url === account.url && login === account.login)
      .map((credential) => (
        <TokenRow
          key={[account.url, account.login, credential.covers].join(" ")}
          account={account}
          credential={credential}
        />
      ));
  return (
    <>
      <h2>Accounts</h2>
      <ul className="box" aria-label="Accounts">
        {accounts.flatMap(rowsOf)}
      </ul>
    </>
  );
}

type Props = { account: Account; credential: Credential };

function TokenRow({ account, credential }: Props) {
  const { covers, tool } = credential;
  const [dialog, setDialog] = useState<"replace" | "remove" | null>(null);
  const close = () => setDialog(null);
  const facts = [account.url, covers && `only for ${covers}`, tool && `renewed through ${TOOL_NAMES[tool]}`];
  return (
    <li className="box-row">
      <div>
        <strong>
          <Text>{account.login}</Text>
        </strong>
        <p className="muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <Button onClick={() => setDialog("replace")}>Replace token…</Button>
      <Button onClick={() => setDialog("remove")}>Remove…</Button>
      {dialog === "replace" && <ReplaceTokenDialog account={account} path={covers} onClose={close} />}
      {dialog === "remove" && <RemoveTokenDialog account={account} credential={credential} onClose={close} />}
    </li>
  );
}

function RemoveTokenDialog({ account, credential, onClose }: Props & { onClose: () => void }) {
  const remove = useMutation({
    mutationFn: () => backend.removeToken(account, credential.covers),
    onSuccess: onClose,
  });
  return (
    <Dialog title={`Remove this token of ${account.login}?`} onClose={onClose}>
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
