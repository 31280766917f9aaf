import { useState } from "react";
import { Button } from "../components/Form";
import { Text } from "../components/Text";

const SHOWN_LINES = 8;
const SHOWN_CHARACTERS = 900;

/** Shows the start of a text, and all of it on request. */
export function LongText({ children }: { children: string }) {
  const [whole, setWhole] = useState(false);
  const start = children.split("\n", SHOWN_LINES).join("\n").slice(0, SHOWN_CHARACTERS);
  const isLong = start.length < children.trimEnd().length;
  return (
    <p className="note">
      <Text>{isLong && !whole ? `${start}…` : children}</Text>{" "}
      {isLong && (
        <Button variant="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? "Show less" : "Show all"}
        </Button>
      )}
    </p>
  );
}
