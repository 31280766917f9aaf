import type { FilterStatus, RepositoryId } from "../backend";
import { Button } from "../components/Form";
import { Group } from "../components/Group";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useFilters } from "../queries";
import { withChange, type Draft } from "./useDraft";

/**
 * Lists the clone's git clean filters, and lets the owner pin the command that each may run. Renders
 * nothing if there are none.
 */
export function CleanFilters({ id, draft }: { id: RepositoryId; draft: Draft }) {
  const { data = [], error } = useFilters(id);
  if (data.length === 0 && !error) return null;
  return (
    <Group
      title="Git filters"
      about="This clone passes some files through a command. Countersign runs only a command that you have pinned."
    >
      <ErrorNotice error={error} />
      {data.map((filter) => (
        <FilterRow key={filter.name} draft={draft} {...filter} />
      ))}
    </Group>
  );
}

function FilterRow({ draft, name, command, pinned: stored }: FilterStatus & { draft: Draft }) {
  const { filters } = draft.values;
  const [, pinned] = Object.entries(filters).find(([other]) => other === name) ?? [name, stored];
  const renderRow = (
    description: string,
    shownCommand: string,
    action: string,
    commandToPin: string | null,
  ) => (
    <p>
      <Text>{name}</Text> <span className="muted">{description}</span>{" "}
      <code>
        <Text>{shownCommand}</Text>
      </code>
      {" · "}
      <Button
        variant="link"
        onClick={() => draft.edit({ filters: withChange(filters, name, commandToPin, stored) })}
      >
        {action}
      </Button>
    </p>
  );
  const unpinnedDescription =
    pinned === null ? "blocks its files until you let it run:" : "has changed in the clone to:";
  return (
    <>
      {pinned !== null && renderRow("runs as you on proposed files:", pinned, "Unpin", null)}
      {command !== null &&
        command !== pinned &&
        renderRow(unpinnedDescription, command, "Pin this command", command)}
    </>
  );
}
