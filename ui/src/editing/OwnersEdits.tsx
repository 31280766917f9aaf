import { use } from "react";
import type { Card } from "../backend";
import { Section } from "../card/Section";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { AmendContext, canAmend } from "../feedback/useAmend";

/** Lists the owner's edits that are not pushed yet, each with the button that takes it back. */
export function OwnersEdits({ card }: { card: Card }) {
  const amend = use(AmendContext);
  if (!card.owner_edits.length) return null;
  return (
    <Section title="Edited by you" place="edits">
      <ul className="left-out" aria-label="Edited by you">
        {card.owner_edits.map(({ path, version }) => (
          <li key={version}>
            <code>
              <Text>{path}</Text>
            </code>{" "}
            in version {version}{" "}
            {amend && canAmend(card) && (
              <Button
                variant="link"
                aria-label={`Undo the edit of version ${version}`}
                disabled={!amend.ready}
                onClick={(event) => event.detail < 2 && amend.start({ kind: "undo_edit", version })}
              >
                Undo
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
