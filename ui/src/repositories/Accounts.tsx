import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Account } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useAccounts } from "../queries";
import { ReplaceTokenDialog } from "./ReplaceTokenDialog";

/** Lists the provider accounts, with buttons to replace a token or remove an account. */
export function Accounts() {
  const accounts = useAccounts().data ?? [];
  if (!accounts.length) return null;
  return (
    <>
      <h2>Accounts</h2>
      <ul className="box" aria-label="Accounts">
        {accounts.map((account) => (
          <AccountRow key={`${account.login} ${account.url}`} account={account} />
        ))}
      </ul>
    </>
  );
}

function AccountRow({ account }: { account: Account }) {
  const [dialog, setDialog] = useState<"replace" | "remove" | null>(null);
  const close = () => setDialog(null);
  return (
    <li className="box-row">
      <div>
        <strong>
          <Text>{account.login}</Text>
        </strong>
        <p className="muted">{account.url}</p>
      </div>
      <Button onClick={() => setDialog("replace")}>Replace token…</Button>
      <Button onClick={() => setDialog("remove")}>Remove…</Button>
      {dialog === "replace" && <ReplaceTokenDialog account={account} onClose={close} />}
      {dialog === "remove" && <RemoveAccountDialog account={account} onClose={close} />}
    </li>
  );
}

type Props = { account: Account; onClose: () => void };

function RemoveAccountDialog({ account, onClose }: Props) {
  const remove = useMutation({ mutationFn: () => backend.removeAccount(account), onSuccess: onClose });
  return (
    <Dialog title={`Remove ${account.login}?`} onClose={onClose}>
      <p>
        Its token is deleted from your keychain, and nothing can be pushed with it until you add it again. The
        token stays valid at {account.url} until you revoke it there.
      </p>
      <ErrorNotice error={remove.error} />
      <DialogActions
        onCancel={onClose}
        variant="danger"
        busy={remove.isPending}
        onClick={() => remove.mutate()}
      >
        Remove account
      </DialogActions>
    </Dialog>
  );
}
