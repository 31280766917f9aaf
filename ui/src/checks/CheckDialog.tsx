import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { CheckRule } from "../backend";
import { Dialog } from "../components/Dialog";
import { Checkbox, DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { nonEmptyLines } from "../format";

/** A check's rule with every key filled in. The policy may omit keys. */
export type FullCheckRule = Required<CheckRule>;

export const BLANK_CHECK: FullCheckRule = {
  name: "",
  run: "",
  required: false,
  setup: "",
  network: false,
  read: [],
  env: {},
  registries: false,
  timeout_seconds: 600,
  hook: null,
  from_target: [],
};

/** Reads `NAME=value` lines. */
const parseVariables = (text: string) =>
  Object.fromEntries(
    nonEmptyLines(text).map((line) => {
      const [name = "", ...value] = line.split("=");
      return [name.trim(), value.join("=").trim()];
    }),
  );

type Props = { rule: FullCheckRule; save: (rule: FullCheckRule) => Promise<unknown>; onClose: () => void };

/** The dialog for adding or editing a check. */
export function CheckDialog({ rule, save, onClose }: Props) {
  const [values, setValues] = useState(rule);
  const [folders, setFolders] = useState(rule.read.join("\n"));
  const [variables, setVariables] = useState(
    Object.entries(rule.env)
      .map(([name, value]) => `${name}=${value}`)
      .join("\n"),
  );
  const [initialVariables] = useState(variables);
  const edit = (patch: Partial<FullCheckRule>) => setValues({ ...values, ...patch });
  const saving = useMutation({
    mutationFn: () =>
      save({
        ...values,
        name: values.name.trim(),
        read: nonEmptyLines(folders),
        // A value in the policy can have several lines, which the field cannot tell apart.
        env: variables === initialVariables ? rule.env : parseVariables(variables),
      }),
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
              value={values.name}
              onChange={({ target }) => edit({ name: target.value })}
            />
          </Field>
          <Field label="Time limit in seconds">
            <input
              required
              type="number"
              min={1}
              value={values.timeout_seconds || ""}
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
            value={values.run}
            onChange={({ target }) => edit({ run: target.value })}
          />
        </Field>
        <Field label="Set-up command, which can use the network">
          <textarea
            rows={1}
            className="mono"
            placeholder="npm ci"
            value={values.setup}
            onChange={({ target }) => edit({ setup: target.value })}
          />
        </Field>
        <Field label="Other folders that it may read, one on each line">
          <textarea
            rows={1}
            className="mono"
            placeholder="~/Android/Sdk"
            value={folders}
            onChange={({ target }) => setFolders(target.value)}
          />
        </Field>
        <Field label="Environment variables, one on each line">
          <textarea
            rows={1}
            className="mono"
            placeholder="NODE_ENV=test"
            value={variables}
            onChange={({ target }) => setVariables(target.value)}
          />
        </Field>
        <Checkbox label="Required" checked={values.required} onChange={(required) => edit({ required })}>
          Nothing is pushed until it has passed.
        </Checkbox>
        <Checkbox
          label="Allow the network"
          checked={values.network}
          onChange={(network) => edit({ network })}
        >
          The agent's code can then send this repository anywhere.
        </Checkbox>
        <Checkbox
          label="Lend my registry settings to the set-up"
          checked={values.registries}
          onChange={(registries) => edit({ registries })}
        >
          For private packages. An install script can then read those logins.
        </Checkbox>
        <ErrorNotice error={saving.error} />
        <DialogActions onCancel={onClose} busy={saving.isPending}>
          {rule.name ? "Use these settings" : "Add the check"}
        </DialogActions>
      </Form>
    </Dialog>
  );
}
