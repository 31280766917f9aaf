import { actorName } from "../format";
import { Text } from "./Text";

/**
 * Shows who did something. The owner and Countersign are bold, because an agent picks its own name and
 * could pick "You".
 */
export function Actor({ actor }: { actor: string }) {
  return (
    <span className={actor.startsWith("agent:") ? "cut" : "cut ours"} title={actor}>
      <Text>{actorName(actor)}</Text>
    </span>
  );
}
