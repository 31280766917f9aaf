import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { backend, type Account } from "../backend";
import { Dialog } from "../components/Dialog";
import { DialogActions, Form } from "../components/Form";
import { errorCode, ErrorNotice } from "../components/Notice";
import { NoKeychainNotice } from "./NoKeychainNotice";
import { PASTED_TOKEN, tokenSource, type TokenChoice } from "./tokenChoice";
import { TokenField } from "./TokenField";

type Props = {
  account: Account;
  /** The repository, group or owner whose token it is. Null for the general one. */
  path: string | null;
  onClose: () => void;
  onReplaced?: () => void;
};

export function ReplaceTokenDialog({ account, path, onClose, onReplaced }: Props) {
  const token = useRef<HTMLInputElement>(null);
  const replace = useMutation({
    mutationFn: (choice: TokenChoice) =>
      backend.replaceToken(account, path, tokenSource(choice, token.current), choice.keep),
    onSuccess: () => {
      onReplaced?.();
      onClose();
    },
  });
  return (
    <Dialog title={`Replace the token of ${account.login}${path ? ` for ${path}` : ""}`} onClose={onClose}>
      <Form onSubmit={() => replace.mutate(PASTED_TOKEN)}>
        <TokenField
          ref={token}
          provider={account.provider}
          url={account.url}
          required
          onSignIn={replace.isPending ? null : replace.mutate}
        />
        {replace.isError && errorCode(replace.error) === "keychain_unavailable" ? (
          <NoKeychainNotice
            onKeepInMemory={() => replace.mutate({ ...replace.variables, keep: "until_quit" })}
          />
        ) : (
          <ErrorNotice error={replace.error} />
        )}
        <DialogActions onCancel={onClose} busy={replace.isPending}>
          Replace token
        </DialogActions>
      </Form>
    </Dialog>
  );
}
