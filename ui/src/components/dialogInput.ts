// What has been entered in each open dialog. It is read from the fields, so no dialog can forget to guard it.

import { unsavedText } from "../feedback/unsavedText";
import { recoverUnsaved, registerSource, type UnsavedItem, type UnsavedSource } from "./unsavedGuard";

type FieldElement = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const FIELD_EVENTS = ["focusin", "beforeinput", "input"];

const openDialogs: DialogInput[] = [];

/** The dialog that the owner can reach. */
export const topDialog = () => openDialogs.at(-1);

export class DialogInput implements UnsavedSource {
  /** Each field that the owner has been in, with the value that it had then. */
  private readonly initialValues = new Map<FieldElement, string | null>();
  private readonly dialog: HTMLDialogElement;
  private readonly close: () => void;
  private pendingSaves = 0;
  private onFailedSave: (() => void) | null = null;

  constructor(dialog: HTMLDialogElement, close: () => void) {
    this.dialog = dialog;
    this.close = close;
  }

  /** Watches the fields, until the function that it returns is called as the dialog is removed. */
  watch() {
    const recordInitialValue = ({ type, target }: Event) => {
      if (!isField(target) || target.closest("dialog") !== this.dialog || this.initialValues.has(target)) {
        return;
      }
      // Safari ticks a box without giving it the focus.
      this.initialValues.set(target, type === "input" ? null : valueOf(target));
    };
    for (const type of FIELD_EVENTS) this.dialog.addEventListener(type, recordInitialValue);
    openDialogs.push(this);
    const unregister = registerSource(this);
    return () => {
      for (const type of FIELD_EVENTS) this.dialog.removeEventListener(type, recordInitialValue);
      openDialogs.splice(openDialogs.indexOf(this), 1);
      unregister();
      const typed = this.editedFields().filter((field) => textOf(field));
      const discardText = () => typed.forEach(({ dataset }) => unsavedText.delete(dataset.draft ?? ""));
      const recover = () => recoverUnsaved(typed.map(toUnsavedItem), discardText);
      // The news of a save can arrive before its answer, and remove the dialog.
      if (this.pendingSaves > 0) this.onFailedSave = recover;
      else recover();
    };
  }

  beginSave() {
    this.pendingSaves += 1;
  }

  endSave(succeeded: boolean) {
    this.pendingSaves -= 1;
    if (succeeded) this.markSaved();
    else this.onFailedSave?.();
  }

  /** A field with `data-draft` keeps its text among the drafts, so closing the dialog does not lose it. */
  read() {
    return this.editedFields()
      .filter(({ dataset }) => !dataset.draft)
      .map(toUnsavedItem);
  }

  discard() {
    this.markSaved();
    this.close();
  }

  markSaved() {
    this.initialValues.clear();
  }

  private editedFields() {
    const fields = [...this.initialValues].filter(
      ([field, value]) => field.isConnected && valueOf(field) !== value,
    );
    return fields.map(([field]) => field);
  }
}

const isField = (target: EventTarget | null): target is FieldElement =>
  [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement].some((kind) => target instanceof kind);

const isCheckable = (field: FieldElement): field is HTMLInputElement =>
  ["checkbox", "radio"].includes(field.type);

/** A token stays in its field: only its length is remembered. */
function valueOf(field: FieldElement) {
  if (isCheckable(field)) return String(field.checked);
  return field.type === "password" ? String(field.value.length) : field.value;
}

const textOf = (field: FieldElement) =>
  isCheckable(field) || ["password", "select-one"].includes(field.type) ? "" : field.value;

function toUnsavedItem(field: FieldElement): UnsavedItem {
  const label =
    field.getAttribute("aria-label") ?? field.labels?.[0]?.querySelector("span")?.firstChild?.textContent;
  return { label: label?.trim() ?? "A field", text: textOf(field) };
}
