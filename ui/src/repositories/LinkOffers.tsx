import { useMutation } from "@tanstack/react-query";
import { backend } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useLinkRequests } from "../queries";

/** Offers to link each unlinked clone that an agent has tried to propose from. */
export function LinkOffers({ onLink }: { onLink: (path: string) => void }) {
  const requests = useLinkRequests().data ?? [];
  const dismiss = useMutation({ mutationFn: (path: string) => backend.dismissLinkRequest(path) });
  return (
    <>
      {requests.map(({ path, agent }) => (
        <section key={path} className="offer" aria-label="Offer to link">
          <strong>
            <Text>{agent}</Text> wants to propose from a clone that is not linked
          </strong>
          <code className="muted">
            <Text>{path}</Text>
          </code>
          <div className="buttons">
            <Button onClick={() => dismiss.mutate(path)}>Dismiss</Button>
            <Button variant="primary" onClick={() => onLink(path)}>
              Link it…
            </Button>
          </div>
        </section>
      ))}
      <ErrorNotice error={dismiss.error} />
    </>
  );
}
