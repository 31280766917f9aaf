import { useEffect, useEffectEvent, useId, useLayoutEffect, useRef, type ReactNode } from "react";
import { DialogInput } from "./dialogInput";
import { confirmDiscard } from "./unsavedGuard";

type Props = {
  title: string;
  /** With null, only one of its buttons closes it. */
  onClose: (() => void) | null;
  children: ReactNode;
};

/** A modal dialog. It asks before it loses what has been entered in it. */
export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const input = useRef<DialogInput>(null);
  const headingId = useId();
  const close = useEffectEvent(() => onClose?.());
  // A layout effect ends while the fields are still in the page.
  useLayoutEffect(() => {
    input.current = dialog.current && new DialogInput(dialog.current, () => close());
    return input.current?.watch();
  }, []);
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    // A dialog that is removed, and not closed, does not give the focus back by itself.
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={headingId}
      onCancel={(event) => {
        // React passes the event on to a dialog that this one was opened from.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        if (input.current) confirmDiscard([input.current], () => undefined);
      }}
      // A browser closes it regardless on a second Esc.
      onClose={({ target, currentTarget }) => {
        if (target === currentTarget) currentTarget.showModal();
      }}
    >
      <div>
        <h2 id={headingId}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}
