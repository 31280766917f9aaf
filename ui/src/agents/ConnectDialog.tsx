import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type ClientStatus, type FileEdit } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, Checkbox, DialogActions, Form } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";

/** Previews the edits that connect a client to Countersign, and applies exactly those. */
export function ConnectDialog({ status, onClose }: { status: ClientStatus; onClose: () => void }) {
  const { client, name, instructions_file, can_deny_push } = status;
  const [extras, setExtras] = useState({ instructions: false, deny_push: false });
  const plan = useQuery({
    queryKey: ["plan", client, extras],
    queryFn: () => backend.planConnection(client, extras),
    placeholderData: keepPreviousData,
  });
  const connect = useMutation({ mutationFn: (digest: string) => backend.connect(client, extras, digest) });
  const preview = plan.isSuccess ? plan.data : null;
  const connected = preview?.files.length === 0;

  return (
    <Dialog title={`Connect ${name}`} onClose={onClose}>
      <Form onSubmit={() => preview && connect.mutate(preview.digest)}>
        <Checkbox
          label="Tell it to publish through Countersign"
          checked={extras.instructions}
          onChange={(instructions) => setExtras({ ...extras, instructions })}
        >
          a line for {instructions_file ?? "AGENTS.md"}
        </Checkbox>
        {can_deny_push && (
          <Checkbox
            label="Deny it git push and gh pr create"
            checked={extras.deny_push}
            onChange={(deny_push) => setExtras({ ...extras, deny_push })}
          >
            in every repository
          </Checkbox>
        )}
        {preview?.files.map((file) => (
          <FileEditPreview key={file.path} {...file} />
        ))}
        {preview?.notes.map((note) => (
          <p key={note}>{note}</p>
        ))}
        {preview?.next_step && <p className="muted">{preview.next_step}</p>}
        {connected && (
          <Notice tone="good" title={`${name} is connected.`}>
            {connect.isSuccess && <p>Restart it to load Countersign's tools.</p>}
          </Notice>
        )}
        <ErrorNotice error={plan.error ?? connect.error} />
        <div className="buttons">
          <Button onClick={onClose}>{connected ? "Close" : "Cancel"}</Button>
          {!connected && (
            <Button
              type="submit"
              variant="primary"
              busy={connect.isPending}
              disabled={!preview || plan.isPlaceholderData}
            >
              Apply this change
            </Button>
          )}
        </div>
      </Form>
    </Dialog>
  );
}

/** Previews the edits that take Countersign out of a client's files, and applies exactly those. */
export function DisconnectDialog({ status, onClose }: { status: ClientStatus; onClose: () => void }) {
  const { client, name } = status;
  const plan = useQuery({
    queryKey: ["disconnection", client],
    queryFn: () => backend.planDisconnection(client),
  });
  const disconnect = useMutation({
    mutationFn: (digest: string) => backend.disconnect(client, digest),
    onSuccess: onClose,
  });
  const preview = plan.isSuccess ? plan.data : null;
  return (
    <Dialog title={`Disconnect ${name}`} onClose={onClose}>
      <Form onSubmit={() => preview && disconnect.mutate(preview.digest)}>
        {preview?.files.map((file) => (
          <FileEditPreview key={file.path} {...file} />
        ))}
        <p className="muted">Its cards stay. Restart it afterwards.</p>
        <ErrorNotice error={plan.error ?? disconnect.error} />
        <DialogActions onCancel={onClose} variant="danger" busy={disconnect.isPending} disabled={!preview}>
          Remove these lines
        </DialogActions>
      </Form>
    </Dialog>
  );
}

function FileEditPreview({ path, exists, lines }: FileEdit) {
  return (
    <section className="file-edit" aria-label={path}>
      <h3 className="mono">
        <Text>{path}</Text> {!exists && <span className="muted">(new)</span>}
      </h3>
      {lines.map(({ added, text }, index) => (
        <pre key={index} className={added ? "good" : "bad"}>
          <span>{added ? "+" : "−"}</span>
          <span>
            <Text>{text}</Text>
          </span>
        </pre>
      ))}
    </section>
  );
}
