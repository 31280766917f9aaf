import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { SocketDialog } from "./SocketDialog";

/** A process that is killed closes its socket with no event. */
const REFRESH_MS = 5000;

/** Lists the sandboxes and the sockets of agents elsewhere, and makes or revokes one. */
export function SocketList() {
  const sockets = useQuery({ queryKey: ["sockets"], queryFn: backend.sockets, refetchInterval: REFRESH_MS });
  const revoke = useMutation({ mutationFn: backend.revokeSocket });
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <h2>Sandboxes and sockets</h2>
      <p className="muted">
        In a linked clone, <code>countersign sandbox claude</code> starts an agent in a sandbox, where it can
        propose changes but cannot push. It also takes <code>codex</code>, <code>gemini</code> and{" "}
        <code>opencode</code>.
      </p>
      <ErrorNotice error={sockets.error ?? revoke.error} />
      <div className="box sockets">
        {sockets.data?.map(({ id, agent, path, host, live, repository_names }) => (
          <div key={id} className="box-row">
            <div className="cut">
              <h3>
                <Text>{agent}</Text>{" "}
                <span className="muted">
                  · {live ? "live" : "not listening"} · <Text>{repository_names.join(", ")}</Text>
                </span>
              </h3>
              <code className="muted">
                <Text>{host.kind === "sandbox" ? `Sandbox in ${host.checkout}` : path}</Text>
              </code>
            </div>
            <Button aria-label={`Revoke ${agent}`} onClick={() => revoke.mutate(id)}>
              Revoke
            </Button>
          </div>
        ))}
        <div className="box-row">
          <span className="muted">An agent in a dev container or on another machine needs a socket.</span>
          <Button onClick={() => setAdding(true)}>Make a socket…</Button>
        </div>
      </div>
      {isAdding && <SocketDialog onClose={() => setAdding(false)} />}
    </>
  );
}
