import { useState } from "react";
import type { Card } from "../backend";
import { Button } from "../components/Form";
import { useRepository } from "../queries";
import { ChecksDialog } from "./ChecksDialog";

/** Offers the clone's hooks as checks, on a card for which they did not run. */
export function HooksButton({ card }: { card: Card }) {
  const repository = useRepository(card.repository_id);
  const [open, setOpen] = useState(false);
  return (
    <>
      {card.hooks_not_run.length > 0 && (
        <Button variant="link" onClick={() => setOpen(true)}>
          Run hooks as checks…
        </Button>
      )}
      {open && repository && (
        <ChecksDialog
          repository={repository}
          title="Which checks must a change pass?"
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
