import { useEffect } from "react";
import { backend, onExitRequested } from "../backend";
import { allDrafts } from "../feedback/unsaved";
import { Dialog } from "./Dialog";
import { Button, Field } from "./Form";
import { confirmDiscard, dismiss, onScreen, orphans, useQuestions, type Question } from "./unsaved";

const MAX_ROWS = 6;

const everything = () => [...onScreen(), ...allDrafts(), orphans];

/** Asks before unsaved input is lost, which closing the window, quitting and reloading would do to all of it. */
export function DiscardQuestions() {
  useEffect(() => {
    const listening = onExitRequested((exit) => confirmDiscard(everything(), () => void backend.exit(exit)));
    const onUnload = (event: Event) => everything().some((it) => it.read().length) && event.preventDefault();
    window.addEventListener("beforeunload", onUnload);
    return () => {
      window.removeEventListener("beforeunload", onUnload);
      void listening.then((stop) => stop());
    };
  }, []);
  return useQuestions().map((question) => <QuestionDialog key={question.id} question={question} />);
}

function QuestionDialog({ question }: { question: Question }) {
  const { items, orphaned } = question;
  const keep = () => dismiss(question);
  const discard = () => {
    dismiss(question);
    question.discard();
  };
  return (
    <Dialog
      title={orphaned ? "This closed before you saved it" : "Discard what you have not saved?"}
      onClose={orphaned ? null : keep}
    >
      {orphaned && <p>What you were editing has changed or gone. Copy your text if you still need it.</p>}
      {items.map(({ what, text }, index) =>
        text ? (
          <Field key={index} label={what}>
            <textarea readOnly rows={Math.min(MAX_ROWS, text.split("\n").length + 1)} value={text} />
          </Field>
        ) : (
          <p key={index}>
            {what} <span className="muted">· changed</span>
          </p>
        ),
      )}
      <div className="buttons">
        {!orphaned && <Button onClick={keep}>Keep editing</Button>}
        <Button look="danger" onClick={discard}>
          Discard it
        </Button>
      </div>
    </Dialog>
  );
}
