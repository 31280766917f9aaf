import { actorName } from "../format";
import { Text } from "./Text";

/** An agent chooses its own name, and could choose "You", so the others stand out. */
export function Actor({ actor }: { actor: string }) {
  return (
    <span className={actor.startsWith("agent:") ? "cut" : "cut ours"} title={actor}>
      <Text>{actorName(actor)}</Text>
    </span>
  );
}
