import { useEffect, useRef, useState } from "react";
import { Button, Form } from "../components/Form";
import { Failed } from "../components/Notice";
import { confirmDiscard } from "../components/unsaved";
import { draft, openEditor, unsaved } from "./unsaved";

type Props = {
  /** Names the text among those that are unsaved. */
  name: string;
  heading: string;
  initial: string;
  action: string;
  save: { isPending: boolean; error: unknown; mutate: (text: string) => void };
  onCancel: () => void;
};

export function Editor({ name, heading, initial, action, save, onCancel }: Props) {
  const [text, setText] = useState(unsaved.get(name) ?? initial);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    // Scrolling back to an editor that is open already must not take the focus.
    if (unsaved.has(name)) return;
    openEditor(name, heading, initial);
    field.current?.focus();
    field.current?.setSelectionRange(initial.length, initial.length);
  }, [name, heading, initial]);

  const ready = text.trim() !== "" && !save.isPending;
  const submit = () => {
    if (ready) save.mutate(text);
  };
  const cancel = () => confirmDiscard([draft(name)], onCancel);
  return (
    <Form spellCheck className="comment editing" onSubmit={submit}>
      <p className="muted">{heading}</p>
      <textarea
        ref={field}
        aria-label="Comment"
        data-draft={name}
        rows={3}
        placeholder="What should the agent change here?"
        value={text}
        onChange={({ target: { value } }) => {
          unsaved.set(name, value);
          setText(value);
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
          // Escape never costs what has been typed.
          else if (event.key === "Escape" && text === initial) cancel();
          else return;
          event.preventDefault();
          event.stopPropagation();
        }}
      />
      <Failed error={save.error} />
      <div className="buttons">
        <span className="muted">The agent gets it when you request changes.</span>
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" busy={save.isPending} disabled={!ready}>
          {action}
        </Button>
      </div>
    </Form>
  );
}
