import { use } from "react";
import type { Card } from "../backend";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import { Amend, takesAmendments } from "./useAmend";

/** The files that the owner keeps out, and why a file could not be taken out or put back. */
export function LeftOut({ card }: { card: Card }) {
  const amend = use(Amend);
  return (
    <>
      {card.left_out.length > 0 && (
        <ul className="left-out" aria-label="Left out">
          <li className="muted">Left out by you</li>
          {card.left_out.map((path) => (
            <li key={path}>
              <code>
                <Text>{path}</Text>
              </code>{" "}
              {amend && takesAmendments(card) && (
                <Button
                  look="link"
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
      )}
      {amend?.tried !== "reword" && <Failed error={amend?.error} lead="No new version was made." />}
    </>
  );
}
