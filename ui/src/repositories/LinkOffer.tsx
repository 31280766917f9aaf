import { useMutation } from "@tanstack/react-query";
import { backend, type LinkRequest } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";

/** Offers to link a clone that an agent has tried to propose from. */
export function LinkOffer({ path, agent, onLink }: LinkRequest & { onLink: (path: string) => void }) {
  const dismiss = useMutation({ mutationFn: () => backend.dismissLinkRequest(path) });
  return (
    <div className="offer" role="group" aria-label="Offer to link">
      <strong>
        <Text>{agent}</Text> wants to propose from a clone that is not linked
      </strong>
      <code className="muted">
        <Text>{path}</Text>
      </code>
      <div className="buttons">
        <Button onClick={() => dismiss.mutate()}>Dismiss</Button>
        <Button variant="primary" onClick={() => onLink(path)}>
          Link it…
        </Button>
      </div>
      <ErrorNotice error={dismiss.error} />
    </div>
  );
}
