import {
  createContext,
  use,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
  type ReactNode,
} from "react";
import { DialogInput } from "./dialogInput";
import { Text } from "./Text";
import { confirmDiscard } from "./unsavedGuard";

/** The name of the repository or the task that a page is about. Each dialog on that page shows it. */
export const DialogSubject = createContext<string | undefined>(undefined);

type Props = {
  title: string;
  /** Called when the owner dismisses the dialog. If null, only the dialog's own buttons close it. */
  onClose: (() => void) | null;
  children: ReactNode;
};

/** A modal dialog. It asks for confirmation before discarding what was entered in it. */
export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const input = useRef<DialogInput>(null);
  const headingId = useId();
  const subject = use(DialogSubject);
  const close = useEffectEvent(() => onClose?.());
  // A layout effect, because its cleanup runs while the fields are still in the DOM and can be read.
  useLayoutEffect(() => {
    input.current = dialog.current && new DialogInput(dialog.current, () => close());
    return input.current?.watch();
  }, []);
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    // The browser restores focus when a dialog is closed, but not when it is removed from the DOM.
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={headingId}
      onCancel={(event) => {
        // React bubbles the event from a nested dialog to its parent. Handle only this dialog's own.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        if (input.current) confirmDiscard([input.current], () => undefined);
      }}
      // The browser closes a dialog on a second Esc even if that is prevented, so reopen it.
      onClose={({ target, currentTarget }) => {
        if (target === currentTarget) currentTarget.showModal();
      }}
    >
      <div>
        <hgroup id={headingId}>
          {subject && (
            <p className="muted cut">
              <Text>{subject}</Text>
            </p>
          )}
          <h2>
            <Text>{title}</Text>
          </h2>
        </hgroup>
        {children}
      </div>
    </dialog>
  );
}
