import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Access, type AgentAccess, type RepositoryId } from "../backend";
import { Button, Form, Select } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useUnsavedGuard } from "../components/unsavedGuard";

export const ACCESS_OPTIONS = [
  ["propose", "May read and propose"],
  ["read", "May only read"],
  ["none", "No access"],
] as const;

/** Each agent's access to one repository, and a form to add another agent. */
export function AccessRows({ id, agents }: { id: RepositoryId; agents: AgentAccess[] }) {
  const [name, setName] = useState("");
  const [access, setAccess] = useState<Access>("propose");
  useUnsavedGuard("Another agent's name", name.trim() || null);
  const saveAccess = useMutation({
    mutationFn: (row: { agent: string; access: Access }) => backend.setAccess(id, row.agent, row.access),
  });
  return (
    <div className="agents">
      {agents.map(({ agent, access }) => (
        <div key={agent} className="agent">
          <span className="cut">
            <Text>{agent}</Text>
          </span>
          <Select
            label={`Access of ${agent}`}
            value={access}
            options={ACCESS_OPTIONS}
            onChange={(access) => saveAccess.mutate({ agent, access })}
          />
        </div>
      ))}
      <Form
        className="agent"
        onSubmit={() => saveAccess.mutate({ agent: name.trim(), access }, { onSuccess: () => setName("") })}
      >
        <input
          required
          aria-label="Another agent's name"
          placeholder="Another agent's name"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <Select label="Its access" value={access} options={ACCESS_OPTIONS} onChange={setAccess} />
        <Button type="submit">Add</Button>
      </Form>
      <ErrorNotice error={saveAccess.error} />
    </div>
  );
}
