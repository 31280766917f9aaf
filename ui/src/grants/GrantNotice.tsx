import { useMutation } from "@tanstack/react-query";
import { backend, type GrantNote } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";

/** Says that a grant will publish this pending card, or why it will not. */
export function GrantNotice({ id, name, one_card, obstacle }: GrantNote) {
  const revoke = useMutation({ mutationFn: () => backend.revokeGrant(id) });
  const subject = one_card ? "Your approval" : `The grant “${name}”`;
  const title = obstacle
    ? `${subject} does not cover this card. ${obstacle}`
    : `${subject} publishes this once its required checks have passed.`;
  const action = (one_card || !obstacle) && (
    <Button busy={revoke.isPending} onClick={() => revoke.mutate()}>
      {one_card ? "Take it back" : "Revoke the grant"}
    </Button>
  );
  return (
    <>
      <Notice tone="info" title={<Text>{title}</Text>} actions={action}>
        {!obstacle && <p>Everything is rechecked first, as on a click.</p>}
      </Notice>
      <ErrorNotice error={revoke.error} />
    </>
  );
}
