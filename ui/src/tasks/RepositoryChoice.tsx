import type { RepositoryId } from "../backend";
import { Tick } from "../components/Form";
import { Text } from "../components/Text";
import { useRepositories } from "../queries";

type Props = { chosen: RepositoryId[]; onChange: (chosen: RepositoryId[]) => void };

export function RepositoryChoice({ chosen, onChange }: Props) {
  return (
    <fieldset className="choices">
      <legend>Repositories</legend>
      {useRepositories().data?.map(({ repository: { id, name, target } }) => (
        <Tick
          key={id}
          label={name}
          checked={chosen.includes(id)}
          onChange={(wanted) => onChange(wanted ? [...chosen, id] : chosen.filter((other) => other !== id))}
        >
          <Text>{`into ${target}`}</Text>
        </Tick>
      ))}
    </fieldset>
  );
}
