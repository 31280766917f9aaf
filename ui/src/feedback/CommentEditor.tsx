import { Button, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useDraftField } from "./useDraftField";

type Props = {
  /** The key under which `unsavedText` keeps what is typed. */
  textKey: string;
  heading: string;
  initial: string;
  submitLabel: string;
  save: { isPending: boolean; error: unknown; mutate: (text: string) => void };
  onCancel: () => void;
};

/** The form for writing or editing a comment. */
export function CommentEditor({ textKey, heading, initial, submitLabel, save, onCancel }: Props) {
  const canSubmit = (text: string) => text.trim() !== "" && !save.isPending;
  const submit = (text: string) => {
    if (canSubmit(text)) save.mutate(text);
  };
  const { text, cancel, fieldProps } = useDraftField({
    textKey,
    label: heading,
    initial,
    onSubmit: submit,
    onCancel,
  });
  return (
    <Form spellCheck className="comment editing" onSubmit={() => submit(text)}>
      <p className="muted">{heading}</p>
      <textarea
        aria-label="Comment"
        rows={3}
        placeholder="What should the agent change here?"
        {...fieldProps}
      />
      <ErrorNotice error={save.error} />
      <div className="buttons">
        <span className="muted">The agent gets it when you request changes.</span>
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" busy={save.isPending} disabled={!canSubmit(text)}>
          {submitLabel}
        </Button>
      </div>
    </Form>
  );
}
