import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { backend, type Account } from "../backend";
import { Dialog } from "../components/Dialog";
import { Actions, Form } from "../components/Form";
import { codeOf, Failed } from "../components/Notice";
import { GH, PASTED, sourceOf, type Grant } from "./grant";
import { NoKeychain } from "./NoKeychain";
import { TokenField } from "./TokenField";

type Props = { account: Account; onClose: () => void; onReplaced?: () => void };

export function ReplaceToken({ account, onClose, onReplaced }: Props) {
  const token = useRef<HTMLInputElement>(null);
  const replace = useMutation({
    mutationFn: (grant: Grant) => backend.replaceToken(account, sourceOf(grant, token.current), grant.keep),
    onSuccess: () => {
      onReplaced?.();
      onClose();
    },
  });
  return (
    <Dialog title={`Replace the token of ${account.login}`} onClose={onClose}>
      <Form onSubmit={() => replace.mutate(PASTED)}>
        <TokenField
          ref={token}
          provider={account.provider}
          url={account.url}
          required
          onGh={replace.isPending ? null : () => replace.mutate(GH)}
        />
        {replace.isError && codeOf(replace.error) === "keychain_unavailable" ? (
          <NoKeychain onHold={() => replace.mutate({ ...replace.variables, keep: "until_quit" })} />
        ) : (
          <Failed error={replace.error} />
        )}
        <Actions onCancel={onClose} busy={replace.isPending}>
          Replace token
        </Actions>
      </Form>
    </Dialog>
  );
}
