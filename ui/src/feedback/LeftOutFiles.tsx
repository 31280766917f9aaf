import { use } from "react";
import type { Card } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { AmendContext, canAmend } from "./useAmend";

/**
 * Lists the files that the owner has left out, and shows any error from leaving one out or putting one
 * back.
 */
export function LeftOutFiles({ card }: { card: Card }) {
  const amend = use(AmendContext);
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
      )}
      {amend?.lastKind !== "reword" && <ErrorNotice error={amend?.error} lead="No new version was made." />}
    </>
  );
}
