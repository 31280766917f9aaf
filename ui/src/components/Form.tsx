import { LoaderCircle } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { topDialog } from "./dialogInput";
import { confirmDiscard } from "./unsavedGuard";

/** A form that never reloads the page, with spell checking and autocompletion off by default. */
export function Form({
  onSubmit,
  ...rest
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void }) {
  return (
    <form
      spellCheck={false}
      autoComplete="off"
      autoCorrect="off"
      autoCapitalize="off"
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    />
  );
}

export function Field({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

type CheckboxProps = {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
};

export function Checkbox({ label, checked, onChange, children }: CheckboxProps) {
  return (
    <label className="tick">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      <span>
        {label} <span className="muted">· {children}</span>
      </span>
    </label>
  );
}

type ButtonProps = ComponentProps<"button"> & {
  variant?: "plain" | "primary" | "danger" | "link";
  busy?: boolean;
};

export function Button({ variant = "plain", busy = false, disabled, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={variant === "link" ? variant : `button ${variant}`}
      disabled={busy || disabled}
      aria-busy={busy}
      {...rest}
    >
      {busy && <LoaderCircle className="spin" />}
      {children}
    </button>
  );
}

/** A dialog's Cancel button and its main button. Without `onClick`, the main button submits the form. */
export function DialogActions({ onCancel, ...action }: ButtonProps & { onCancel: () => void }) {
  const cancel = () => {
    const dialog = topDialog();
    if (dialog) {
      // Cancelling only forgets the input. Closing the dialog is up to `onCancel`.
      const input = { read: () => dialog.read(), discard: () => dialog.markSaved() };
      confirmDiscard([input], onCancel);
    } else {
      onCancel();
    }
  };
  return (
    <div className="buttons">
      <Button onClick={cancel}>Cancel</Button>
      <Button type={action.onClick ? "button" : "submit"} variant="primary" {...action} />
    </div>
  );
}

type SelectProps<T> = {
  value: T;
  /** Pairs of a value and its label. */
  options: readonly (readonly [T, string])[];
  onChange: (value: T) => void;
  label?: string;
};

export function Select<T extends string>({ value, options, onChange, label }: SelectProps<T>) {
  return (
    <span className="select">
      <select value={value} aria-label={label} onChange={(event) => onChange(event.target.value as T)}>
        {options.map(([option, optionLabel]) => (
          <option key={option} value={option}>
            {optionLabel}
          </option>
        ))}
      </select>
    </span>
  );
}
