import type { AgentAccess } from "../backend";
import { Select } from "../components/Form";
import { Group } from "../components/Group";
import { Text } from "../components/Text";
import { withChange, type Draft } from "../repositories/useDraft";

export const ACCESS_OPTIONS = [
  ["propose", "May read and propose"],
  ["read", "May only read"],
  ["none", "No access"],
] as const;

/** Each agent's access to one repository, and a row for another agent. */
export function AccessRows({ agents, draft }: { agents: AgentAccess[]; draft: Draft }) {
  const { access: changes, newAgent } = draft.values;
  return (
    <Group
      title="Which agents may work here"
      about="An agent that is not listed may propose only if it was started in this clone."
    >
      <div className="agents">
        {agents.map(({ agent, access }) => (
          <div key={agent} className="agent">
            <span className="cut">
              <Text>{agent}</Text>
            </span>
            <Select
              label={`Access of ${agent}`}
              value={new Map(Object.entries(changes)).get(agent) ?? access}
              options={ACCESS_OPTIONS}
              onChange={(to) => draft.edit({ access: withChange(changes, agent, to, access) })}
            />
          </div>
        ))}
        <div className="agent">
          <input
            aria-label="Another agent's name"
            placeholder="Another agent's name"
            value={newAgent.name}
            onChange={({ target }) => draft.edit({ newAgent: { ...newAgent, name: target.value } })}
          />
          <Select
            label="Its access"
            value={newAgent.access}
            options={ACCESS_OPTIONS}
            onChange={(access) => draft.edit({ newAgent: { ...newAgent, access } })}
          />
        </div>
      </div>
    </Group>
  );
}
