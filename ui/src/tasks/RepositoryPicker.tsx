import type { RepositoryId } from "../backend";
import { Checkbox } from "../components/Form";
import { Text } from "../components/Text";
import { useRepositories } from "../queries";

type Props = { selected: RepositoryId[]; onChange: (selected: RepositoryId[]) => void };

export function RepositoryPicker({ selected, onChange }: Props) {
  return (
    <fieldset className="choices">
      <legend>Repositories</legend>
      {useRepositories().data?.map(({ repository: { id, name, target } }) => (
        <Checkbox
          key={id}
          label={name}
          checked={selected.includes(id)}
          onChange={(checked) =>
            onChange(checked ? [...selected, id] : selected.filter((other) => other !== id))
          }
        >
          <Text>{`into ${target}`}</Text>
        </Checkbox>
      ))}
    </fieldset>
  );
}
