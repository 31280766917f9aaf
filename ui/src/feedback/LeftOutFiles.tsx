import { use } from "react";
import type { Card } from "../backend";
import { Section } from "../card/Section";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { AmendContext, canAmend } from "./useAmend";

/** Lists the files that the owner has left out, each with the button that puts it back. */
export function LeftOutFiles({ card }: { card: Card }) {
  const amend = use(AmendContext);
  if (!card.left_out.length) return null;
  return (
    <Section title="Left out by you" place="left_out">
      <ul className="left-out" aria-label="Left out">
        {card.left_out.map((path) => (
          <li key={path}>
            <code>
              <Text>{path}</Text>
            </code>{" "}
            {card.files.some((file) => file.path === path) && "(some lines) "}
            {amend && canAmend(card) && (
              <Button
                variant="link"
                aria-label={`Put back ${path}`}
                disabled={!amend.ready}
                onClick={(event) => event.detail < 2 && amend.start({ kind: "put_back", paths: [path] })}
              >
                Put back
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
