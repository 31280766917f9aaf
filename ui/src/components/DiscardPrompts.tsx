import { useEffect } from "react";
import { backend, onExitRequested } from "../backend";
import { allUnsavedTextSources } from "../feedback/unsavedText";
import { Dialog } from "./Dialog";
import { Button, Field } from "./Form";
import {
  confirmDiscard,
  dismissPrompt,
  mountedSources,
  orphanedSource,
  useDiscardPrompts,
  type DiscardPrompt,
} from "./unsavedGuard";

const MAX_ROWS = 6;

const allUnsavedSources = () => [...mountedSources(), ...allUnsavedTextSources(), orphanedSource];

/**
 * Renders the "discard unsaved input?" dialogs. It also asks before closing the window, quitting or
 * reloading, which would lose all unsaved input.
 */
export function DiscardPrompts() {
  useEffect(() => {
    const subscription = onExitRequested((exit) =>
      confirmDiscard(allUnsavedSources(), () => void backend.exit(exit)),
    );
    const onUnload = (event: Event) => {
      if (allUnsavedSources().some((source) => source.read().length)) event.preventDefault();
    };
    window.addEventListener("beforeunload", onUnload);
    return () => {
      window.removeEventListener("beforeunload", onUnload);
      void subscription.then((unsubscribe) => unsubscribe());
    };
  }, []);
  return useDiscardPrompts().map((prompt) => <DiscardDialog key={prompt.id} prompt={prompt} />);
}

function DiscardDialog({ prompt }: { prompt: DiscardPrompt }) {
  const { items, orphaned } = prompt;
  const keep = () => dismissPrompt(prompt);
  const discard = () => {
    dismissPrompt(prompt);
    prompt.discard();
  };
  return (
    <Dialog
      title={orphaned ? "This closed before you saved it" : "Discard what you have not saved?"}
      onClose={orphaned ? null : keep}
    >
      {orphaned && <p>What you were editing has changed or gone. Copy your text if you still need it.</p>}
      {items.map(({ label, text }, index) =>
        text ? (
          <Field key={index} label={label}>
            <textarea readOnly rows={Math.min(MAX_ROWS, text.split("\n").length + 1)} value={text} />
          </Field>
        ) : (
          <p key={index}>
            {label} <span className="muted">· changed</span>
          </p>
        ),
      )}
      <div className="buttons">
        {!orphaned && <Button onClick={keep}>Keep editing</Button>}
        <Button variant="danger" onClick={discard}>
          Discard it
        </Button>
      </div>
    </Dialog>
  );
}
