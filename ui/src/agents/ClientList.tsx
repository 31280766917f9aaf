import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type ClientStatus } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { ConnectDialog, DisconnectDialog } from "./ConnectDialog";

const CLIENT_STATES = {
  connected: { pill: <span className="pill good">connected</span>, action: "Options" },
  outdated: { pill: <span className="pill warn">out of date</span>, action: "Update" },
  not_connected: { pill: null, action: "Connect" },
};

/** The supported MCP clients, each with its connection state and a button to connect it. */
export function ClientList() {
  const clients = useQuery({ queryKey: ["clients"], queryFn: backend.clients });
  const [selected, setSelected] = useState<ClientStatus | null>(null);
  const [leaving, setLeaving] = useState<ClientStatus | null>(null);
  return (
    <>
      <ErrorNotice error={clients.error} />
      <ul className="box clients" aria-label="Clients">
        {clients.data?.map((status) => (
          <li key={status.client} className="box-row">
            <span>
              <strong>{status.name}</strong> {CLIENT_STATES[status.state].pill}
            </span>
            <span className="buttons">
              {status.state !== "not_connected" && (
                <Button aria-label={`Disconnect ${status.name}`} onClick={() => setLeaving(status)}>
                  Disconnect…
                </Button>
              )}
              <Button
                aria-label={`${CLIENT_STATES[status.state].action} ${status.name}`}
                onClick={() => setSelected(status)}
              >
                {CLIENT_STATES[status.state].action}…
              </Button>
            </span>
          </li>
        ))}
      </ul>
      {selected && <ConnectDialog status={selected} onClose={() => setSelected(null)} />}
      {leaving && <DisconnectDialog status={leaving} onClose={() => setLeaving(null)} />}
    </>
  );
}
