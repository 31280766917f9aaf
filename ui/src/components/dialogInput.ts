// What has been entered in each open dialog. It is read from the fields, so no dialog can forget to guard it.

import { unsaved as drafts } from "../feedback/unsaved";
import { mount, rescue, type Holder, type Unsaved } from "./unsaved";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const open: DialogInput[] = [];

/** The dialog that the owner can reach. */
export const topDialog = () => open.at(-1);

export class DialogInput implements Holder {
  /** Each field that the owner has been in, with the value that it had then. */
  private readonly before = new Map<Field, string | null>();
  private readonly dialog: HTMLDialogElement;
  private readonly close: () => void;
  private saving = 0;
  private onFailedSave: (() => void) | null = null;

  constructor(dialog: HTMLDialogElement, close: () => void) {
    this.dialog = dialog;
    this.close = close;
  }

  /** Watches the fields, until the function that it returns is called as the dialog is removed. */
  watch() {
    const note = ({ type, target }: Event) => {
      if (!isField(target) || target.closest("dialog") !== this.dialog || this.before.has(target)) return;
      // Safari ticks a box without giving it the focus.
      this.before.set(target, type === "input" ? null : valueOf(target));
    };
    for (const type of ["focusin", "beforeinput", "input"]) this.dialog.addEventListener(type, note);
    open.push(this);
    const unmount = mount(this);
    return () => {
      for (const type of ["focusin", "beforeinput", "input"]) this.dialog.removeEventListener(type, note);
      open.splice(open.indexOf(this), 1);
      unmount();
      const typed = this.edited().filter((field) => textOf(field));
      const forget = () => typed.forEach(({ dataset }) => drafts.delete(dataset.draft ?? ""));
      const lost = () => rescue(typed.map(described), forget);
      // The news of a save can arrive before its answer, and remove the dialog.
      if (this.saving > 0) this.onFailedSave = lost;
      else lost();
    };
  }

  beginSave() {
    this.saving += 1;
  }

  endSave(succeeded: boolean) {
    this.saving -= 1;
    if (succeeded) this.markSaved();
    else this.onFailedSave?.();
  }

  /** A field with `data-draft` keeps its text among the drafts, so closing the dialog does not lose it. */
  read() {
    return this.edited()
      .filter(({ dataset }) => !dataset.draft)
      .map(described);
  }

  discard() {
    this.markSaved();
    this.close();
  }

  markSaved() {
    this.before.clear();
  }

  private edited() {
    const fields = [...this.before].filter(([field, value]) => field.isConnected && valueOf(field) !== value);
    return fields.map(([field]) => field);
  }
}

const isField = (target: EventTarget | null): target is Field =>
  [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement].some((kind) => target instanceof kind);

const isBox = (field: Field): field is HTMLInputElement => ["checkbox", "radio"].includes(field.type);

/** A token stays in its field: only its length is remembered. */
function valueOf(field: Field) {
  if (isBox(field)) return String(field.checked);
  return field.type === "password" ? String(field.value.length) : field.value;
}

const textOf = (field: Field) =>
  isBox(field) || ["password", "select-one"].includes(field.type) ? "" : field.value;

function described(field: Field): Unsaved {
  const label =
    field.getAttribute("aria-label") ?? field.labels?.[0]?.querySelector("span")?.firstChild?.textContent;
  return { what: label?.trim() ?? "A field", text: textOf(field) };
}
