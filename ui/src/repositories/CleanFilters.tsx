import { useMutation } from "@tanstack/react-query";
import { backend, type FilterStatus, type RepositoryId } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useFilters } from "../queries";

/**
 * Lists the clone's git clean filters, and lets the owner pin the command that each may run. Renders
 * nothing if there are none.
 */
export function CleanFilters({ id }: { id: RepositoryId }) {
  const { data = [], error } = useFilters(id);
  if (data.length === 0 && !error) return null;
  return (
    <>
      <dt>Filters</dt>
      <dd>
        <ErrorNotice error={error} />
        {data.map((filter) => (
          <FilterRow key={filter.name} id={id} {...filter} />
        ))}
      </dd>
    </>
  );
}

function FilterRow({ id, name, command, pinned }: FilterStatus & { id: RepositoryId }) {
  const change = useMutation({
    mutationFn: (shownCommand: string | null) =>
      shownCommand === null ? backend.unpinFilter(id, name) : backend.pinFilter(id, name, shownCommand),
  });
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
      <Button variant="link" busy={change.isPending} onClick={() => change.mutate(commandToPin)}>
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
      <ErrorNotice error={change.error} />
    </>
  );
}
