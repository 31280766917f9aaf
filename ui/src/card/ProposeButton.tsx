import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type CheckoutId, type OwnCheckout, type Repository } from "../backend";
import { Dialog, DialogSubject } from "../components/Dialog";
import { Button, DialogActions, Field, Form, Select } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { isPressed } from "../keys/chord";
import type { Navigate } from "../route";

type Props = { repository: Pick<Repository, "id" | "name">; navigate: Navigate };

/** The button and dialog that make a card of the owner's own changes in a checkout, and open it. */
export function ProposeButton(props: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button onClick={() => setOpen(true)}>Propose my changes…</Button>
      <DialogSubject value={props.repository.name}>
        {open && <ProposeDialog {...props} onClose={() => setOpen(false)} />}
      </DialogSubject>
    </>
  );
}

const describe = ({ name, branch }: OwnCheckout) => (branch === "HEAD" ? name : `${name}, on ${branch}`);

function ProposeDialog({ repository, navigate, onClose }: Props & { onClose: () => void }) {
  const checkouts = useQuery({
    queryKey: ["checkouts", repository.id],
    queryFn: () => backend.checkouts(repository.id),
  });
  const [checkoutId, setCheckoutId] = useState<CheckoutId>();
  const checkout = checkouts.data?.find(({ id }) => id === checkoutId) ?? checkouts.data?.[0];
  const [changeSet, setChangeSet] = useState<"open" | "new">("open");
  const [message, setMessage] = useState("");
  const propose = useMutation({
    mutationFn: ({ id, open }: OwnCheckout) =>
      backend.propose(repository.id, id, message, open && changeSet === "open" ? open.id : null),
  });
  const submit = () =>
    checkout &&
    propose.mutate(checkout, { onSuccess: ({ proposal_id: id }) => navigate({ page: "card", id }) });
  return (
    <Dialog title="Propose your changes" onClose={onClose}>
      <Form spellCheck onSubmit={submit}>
        <Field label="Commit message">
          <textarea
            required
            rows={5}
            value={message}
            onChange={({ target }) => setMessage(target.value)}
            onKeyDown={(event) => isPressed("Mod+Enter", event) && event.currentTarget.form?.requestSubmit()}
          />
        </Field>
        {checkout && (
          <Field label="Checkout">
            <Select
              value={checkout.id}
              options={checkouts.data?.map((each) => [each.id, describe(each)] as const) ?? []}
              onChange={setCheckoutId}
            />
          </Field>
        )}
        {checkout?.open && (
          <Field label="Propose it as">
            <Select
              value={changeSet}
              options={[
                ["open", `The next version of ${checkout.open.label}`],
                ["new", "A separate change"],
              ]}
              onChange={setChangeSet}
            />
          </Field>
        )}
        <p className="muted">
          The card gets all that the checkout has changed, committed or not. Nothing is pushed until you push
          the card.
        </p>
        <ErrorNotice error={propose.error ?? checkouts.error} />
        <DialogActions onCancel={onClose} busy={propose.isPending} disabled={!checkout || !message.trim()}>
          Make the card
        </DialogActions>
      </Form>
    </Dialog>
  );
}
