import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Host } from "../backend";
import { Dialog } from "../components/Dialog";
import { Checkbox, DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useHosts } from "../queries";
import { hostOf } from "./host";

type Props = { url: string; onClose: () => void };

/**
 * Edits one host's connection settings: an extra certificate authority, and whether plain HTTP is allowed.
 */
export function HostDialog({ url, onClose }: Props) {
  const hosts = useHosts();
  const name = hostOf(url) ?? url;
  return (
    <Dialog title={`Connection to ${name}`} onClose={onClose}>
      <ErrorNotice error={hosts.error} />
      {hosts.data && (
        <HostForm url={url} host={hosts.data.find((host) => host.name === name)} onClose={onClose} />
      )}
    </Dialog>
  );
}

function HostForm({ url, host, onClose }: Props & { host: Host | undefined }) {
  const [ca, setCa] = useState(host?.ca ?? "");
  const [plainHttp, setPlainHttp] = useState(host?.plain_http ?? false);
  const save = useMutation({
    mutationFn: () => backend.setHost(url, ca.trim() || null, plainHttp),
    onSuccess: onClose,
  });
  return (
    <Form onSubmit={save.mutate}>
      <div className="field">
        <Field label="Extra certificate authority">
          <textarea
            className="mono"
            rows={5}
            placeholder="-----BEGIN CERTIFICATE-----"
            value={ca}
            onChange={(event) => setCa(event.target.value)}
          />
        </Field>
        <p className="muted">As PEM. It is trusted for this host alone, by git and the API alike.</p>
      </div>
      <Checkbox label="Allow plain http" checked={plainHttp} onChange={setPlainHttp}>
        Anyone on the network between can then read your token.
      </Checkbox>
      <ErrorNotice error={save.error} />
      <DialogActions onCancel={onClose} busy={save.isPending}>
        Save connection
      </DialogActions>
    </Form>
  );
}
