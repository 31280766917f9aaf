import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Dialog } from "../components/Dialog";
import { DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";

type Props = {
  title: string;
  initial: string;
  explanation: string;
  submitLabel: string;
  save: (text: string) => Promise<unknown>;
  onClose: () => void;
};

/** The dialog for writing or editing a comment on a pull request. */
export function ReplyDialog({ title, initial, explanation, submitLabel, save, onClose }: Props) {
  const [text, setText] = useState(initial);
  const saving = useMutation({ mutationFn: () => save(text) });
  return (
    <Dialog title={title} onClose={onClose}>
      <Form spellCheck onSubmit={() => saving.mutate(undefined, { onSuccess: onClose })}>
        <Field label="Your comment">
          <textarea required rows={6} value={text} onChange={(event) => setText(event.target.value)} />
        </Field>
        <p className="muted">{explanation}</p>
        <ErrorNotice error={saving.error} />
        <DialogActions onCancel={onClose} busy={saving.isPending} disabled={text.trim() === initial.trim()}>
          {submitLabel}
        </DialogActions>
      </Form>
    </Dialog>
  );
}
