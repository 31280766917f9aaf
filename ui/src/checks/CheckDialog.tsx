import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { CheckRule } from "../backend";
import { Dialog } from "../components/Dialog";
import { Actions, Field, Form, Tick } from "../components/Form";
import { Failed } from "../components/Notice";
import { linesOf } from "../words";

/** A policy may leave keys out. */
export type WholeRule = Required<CheckRule>;

export const BLANK_CHECK: WholeRule = {
  name: "",
  run: "",
  required: false,
  setup: "",
  network: false,
  read: [],
  timeout_seconds: 600,
};

type Props = { rule: WholeRule; save: (rule: WholeRule) => Promise<unknown>; onClose: () => void };

export function CheckDialog({ rule, save, onClose }: Props) {
  const [draft, setDraft] = useState(rule);
  const [folders, setFolders] = useState(rule.read.join("\n"));
  const edit = (more: Partial<WholeRule>) => setDraft({ ...draft, ...more });
  const saving = useMutation({
    mutationFn: () => save({ ...draft, name: draft.name.trim(), read: linesOf(folders) }),
    onSuccess: onClose,
  });
  return (
    <Dialog title={rule.name ? "Edit the check" : "Add a check"} onClose={onClose}>
      <Form onSubmit={saving.mutate}>
        <div className="fields">
          <Field label="Name">
            <input
              required
              placeholder="lint"
              value={draft.name}
              onChange={({ target }) => edit({ name: target.value })}
            />
          </Field>
          <Field label="Time limit in seconds">
            <input
              required
              type="number"
              min={1}
              value={draft.timeout_seconds || ""}
              onChange={({ target }) => edit({ timeout_seconds: Number(target.value) })}
            />
          </Field>
        </div>
        <Field label="Command">
          <textarea
            required
            rows={2}
            className="mono"
            placeholder="npm run lint"
            value={draft.run}
            onChange={({ target }) => edit({ run: target.value })}
          />
        </Field>
        <Field label="Set-up command, which has the network">
          <textarea
            rows={1}
            className="mono"
            placeholder="npm ci"
            value={draft.setup}
            onChange={({ target }) => edit({ setup: target.value })}
          />
        </Field>
        <Field label="Further folders that it may read, one on each line">
          <textarea
            rows={1}
            className="mono"
            placeholder="~/Android/Sdk"
            value={folders}
            onChange={({ target }) => setFolders(target.value)}
          />
        </Field>
        <Tick label="Required" checked={draft.required} onChange={(required) => edit({ required })}>
          Nothing is pushed until it has passed.
        </Tick>
        <Tick label="Allow the network" checked={draft.network} onChange={(network) => edit({ network })}>
          The agent's code can then send this repository anywhere.
        </Tick>
        <Failed error={saving.error} />
        <Actions onCancel={onClose} busy={saving.isPending}>
          Save the check
        </Actions>
      </Form>
    </Dialog>
  );
}
