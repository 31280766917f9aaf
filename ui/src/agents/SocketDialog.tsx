import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend } from "../backend";
import { Dialog } from "../components/Dialog";
import { Checkbox, DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useRepositories } from "../queries";

/** Makes a socket for one agent and the repositories that it may reach. */
export function SocketDialog({ onClose }: { onClose: () => void }) {
  const repositories = useRepositories().data ?? [];
  const [agent, setAgent] = useState("");
  const [path, setPath] = useState("");
  const [chosen, setChosen] = useState<string[]>([]);
  const usualPath = `~/.countersign-sockets/${agent.toLowerCase().replace(/[^a-z0-9]+/g, "-") || "agent"}/socket`;
  const save = useMutation({
    mutationFn: () => backend.addSocket(path || usualPath, agent, chosen),
    onSuccess: onClose,
  });
  return (
    <Dialog title="A socket for an agent elsewhere" onClose={onClose}>
      <Form onSubmit={save.mutate}>
        <Field label="The agent's name on cards">
          <input required value={agent} onChange={({ target }) => setAgent(target.value)} />
        </Field>
        <Field label="Path of the socket">
          <input
            className="mono"
            placeholder={usualPath}
            value={path}
            onChange={({ target }) => setPath(target.value)}
          />
        </Field>
        {repositories.map(({ repository: { id, name, path: folder } }) => (
          <Checkbox
            key={id}
            label={name}
            checked={chosen.includes(id)}
            onChange={(checked) =>
              setChosen(checked ? [...chosen, id] : chosen.filter((other) => other !== id))
            }
          >
            <Text>{folder}</Text>
          </Checkbox>
        ))}
        <p className="muted">
          Whoever reaches it can read these repositories and propose to them, while Countersign runs. Mount
          its folder in the container, or forward it with <code>ssh -R</code>. There, set{" "}
          <code>COUNTERSIGN_SOCKET</code> and run <code>countersign attach</code> in the clone.
        </p>
        <ErrorNotice error={save.error} />
        <DialogActions onCancel={onClose} busy={save.isPending}>
          Make the socket
        </DialogActions>
      </Form>
    </Dialog>
  );
}
