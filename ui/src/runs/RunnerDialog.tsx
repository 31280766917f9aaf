import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Preset, type Runner } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";

type Props = { runner: Runner; presets: Preset[]; onClose: () => void };

/** Adds or edits a runner: the command that starts an agent, and the folders that its sandbox allows. */
export function RunnerDialog({ runner, presets, onClose }: Props) {
  const [name, setName] = useState(runner.agent);
  const [command, setCommand] = useState(runner.command);
  const [minutes, setMinutes] = useState(String(Math.ceil(runner.timeout_seconds / 60)));
  const [read, setRead] = useState(runner.read.join("\n"));
  const [write, setWrite] = useState(runner.write.join("\n"));
  const save = useMutation({
    mutationFn: () => backend.setRunner(name, command, Number(minutes), read.split("\n"), write.split("\n")),
    onSuccess: onClose,
  });
  return (
    <Dialog title="How to start an agent" onClose={onClose}>
      <Form onSubmit={save.mutate}>
        <div className="check-actions">
          {presets.map((preset) => (
            <Button
              key={preset.name}
              onClick={() => {
                setName(runner.agent || preset.agent);
                setCommand(preset.command);
              }}
            >
              Use {preset.agent}
            </Button>
          ))}
        </div>
        <div className="fields">
          <Field label="Name">
            <input
              required
              readOnly={runner.agent !== ""}
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          </Field>
          <Field label="Time limit in minutes">
            <input
              required
              type="number"
              min={1}
              max={480}
              value={minutes}
              onChange={({ target }) => setMinutes(target.value)}
            />
          </Field>
        </div>
        <Field label="Command, which reads its prompt on standard input">
          <textarea
            required
            rows={3}
            className="mono"
            value={command}
            onChange={({ target }) => setCommand(target.value)}
          />
        </Field>
        <p className="muted">
          It runs in a sandbox with its checkout, your toolchains, the network and its client's login. It sees
          none of your other files unless you name them here, one to a line.
        </p>
        <div className="fields">
          <Field label="Folders that it can read">
            <textarea
              rows={2}
              className="mono"
              placeholder="~/Android/Sdk"
              value={read}
              onChange={({ target }) => setRead(target.value)}
            />
          </Field>
          <Field label="Folders that it can change">
            <textarea
              rows={2}
              className="mono"
              value={write}
              onChange={({ target }) => setWrite(target.value)}
            />
          </Field>
        </div>
        <ErrorNotice error={save.error} />
        <DialogActions onCancel={onClose} busy={save.isPending}>
          Save the agent
        </DialogActions>
      </Form>
    </Dialog>
  );
}
