import { useMutation } from "@tanstack/react-query";
import { backend, type FilterStanding, type RepositoryId } from "../backend";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import { useFilters } from "../queries";

/** A row of a repository's particulars, for a clone that has clean filters. */
export function Filters({ id }: { id: RepositoryId }) {
  const { data = [], error } = useFilters(id);
  if (data.length === 0 && !error) return null;
  return (
    <>
      <dt>Filters</dt>
      <dd>
        <Failed error={error} />
        {data.map((filter) => (
          <FilterRow key={filter.name} id={id} {...filter} />
        ))}
      </dd>
    </>
  );
}

function FilterRow({ id, name, command, pinned }: FilterStanding & { id: RepositoryId }) {
  const change = useMutation({
    mutationFn: (shown: string | null) =>
      shown === null ? backend.unpinFilter(id, name) : backend.pinFilter(id, name, shown),
  });
  const row = (words: string, shown: string, action: string, pin: string | null) => (
    <p>
      <Text>{name}</Text> <span className="muted">{words}</span>{" "}
      <code>
        <Text>{shown}</Text>
      </code>
      {" · "}
      <Button look="link" busy={change.isPending} onClick={() => change.mutate(pin)}>
        {action}
      </Button>
    </p>
  );
  const offer = pinned === null ? "blocks its files until you let it run:" : "has changed in the clone to:";
  return (
    <>
      {pinned !== null && row("runs as you on proposed files:", pinned, "Unpin", null)}
      {command !== null && command !== pinned && row(offer, command, "Pin this command", command)}
      <Failed error={change.error} />
    </>
  );
}
