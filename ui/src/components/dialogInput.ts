// Tracks unsaved input in open dialogs. It reads the DOM fields directly, so no dialog can forget to opt
// in.

import { unsavedText } from "../feedback/unsavedText";
import { recoverUnsaved, registerSource, type UnsavedItem, type UnsavedSource } from "./unsavedGuard";

type FieldElement = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const FIELD_EVENTS = ["focusin", "beforeinput", "input"];

const openDialogs: DialogInput[] = [];

/** Returns the topmost open dialog, which is the only one that takes input. */
export const topDialog = () => openDialogs.at(-1);

/** The unsaved input of one dialog. */
export class DialogInput implements UnsavedSource {
  /** The value that each field had when the owner first entered it, or null if that is unknown. */
  private readonly initialValues = new Map<FieldElement, string | null>();
  private readonly dialog: HTMLDialogElement;
  private readonly close: () => void;
  private pendingSaves = 0;
  private onFailedSave: (() => void) | null = null;

  constructor(dialog: HTMLDialogElement, close: () => void) {
    this.dialog = dialog;
    this.close = close;
  }

  /**
   * Starts tracking the fields. Returns the cleanup to call when the dialog is removed, which offers any
   * unsaved text for copying.
   */
  watch() {
    const recordInitialValue = ({ type, target }: Event) => {
      if (!isField(target) || target.closest("dialog") !== this.dialog || this.initialValues.has(target)) {
        return;
      }
      // Safari toggles a checkbox without focusing it, so by the first event its old value is gone.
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
      // A save's journal event can remove the dialog before the save returns. Recover only if it then
      // fails.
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

  /**
   * Returns the edits that closing the dialog would lose. Fields with `data-draft` are skipped, because
   * `unsavedText` keeps their text.
   */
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

/**
 * Returns a value for detecting edits. For a password that is its length, so that a token is never copied
 * out of its field.
 */
function valueOf(field: FieldElement) {
  if (isCheckable(field)) return String(field.checked);
  return field.type === "password" ? String(field.value.length) : field.value;
}

/** Returns the text to offer for copying. Checkboxes, selects and passwords have none. */
const textOf = (field: FieldElement) =>
  isCheckable(field) || ["password", "select-one"].includes(field.type) ? "" : field.value;

function toUnsavedItem(field: FieldElement): UnsavedItem {
  const label =
    field.getAttribute("aria-label") ?? field.labels?.[0]?.querySelector("span")?.firstChild?.textContent;
  return { label: label?.trim() ?? "A field", text: textOf(field) };
}
