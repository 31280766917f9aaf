import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type ClientStatus } from "../backend";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { ConnectDialog } from "./ConnectDialog";

const STATES = {
  connected: { pill: <span className="pill good">connected</span>, act: "Options" },
  outdated: { pill: <span className="pill warn">out of date</span>, act: "Update" },
  not_connected: { pill: null, act: "Connect" },
};

export function Clients() {
  const clients = useQuery({ queryKey: ["clients"], queryFn: backend.clients });
  const [chosen, choose] = useState<ClientStatus | null>(null);
  return (
    <>
      <Failed error={clients.error} />
      <ul className="box clients" aria-label="Clients">
        {clients.data?.map((status) => (
          <li key={status.client} className="box-row">
            <span>
              <strong>{status.name}</strong> {STATES[status.state].pill}
            </span>
            <Button aria-label={`${STATES[status.state].act} ${status.name}`} onClick={() => choose(status)}>
              {STATES[status.state].act}…
            </Button>
          </li>
        ))}
      </ul>
      {chosen && <ConnectDialog status={chosen} onClose={() => choose(null)} />}
    </>
  );
}
