import type { Card } from "../backend";
import { Text } from "../components/Text";
import { useSession } from "../feedback/useSession";
import { Section } from "./Section";

/** What the owner told the agent before each version, if its client reported that. */
export function Prompts({ card }: { card: Card }) {
  const { prompts } = useSession(card);
  if (!prompts.length) return null;
  return (
    <Section
      title={prompts.length === 1 ? "Your prompt" : "Your prompts"}
      actions={<span className="muted">Reported by the agent's client. It stays on this machine.</span>}
    >
      {prompts.map((prompt, index) => (
        <p key={index} className="note quoted">
          {card.version > 1 && <span className="muted">Before version {prompt.version}: </span>}
          <Text>{prompt.text}</Text>
        </p>
      ))}
    </Section>
  );
}
