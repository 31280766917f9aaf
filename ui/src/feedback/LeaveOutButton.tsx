import { use } from "react";
import type { Card } from "../backend";
import { AmendContext } from "./useAmend";
import { acceptsComments } from "./useComments";

/**
 * The button in a file's heading that makes a new version without the file. On a replaced version it is
 * disabled and not removed, so that the layout does not shift.
 */
export function LeaveOutButton({ card, path }: { card: Card; path: string }) {
  const amend = use(AmendContext);
  if (
    !amend ||
    !acceptsComments(card) ||
    card.state === "published" ||
    card.effect === "import" ||
    card.files.length < 2
  )
    return null;
  return (
    <button
      className="leave-out"
      aria-label={`Leave out ${path}`}
      title="Make a new version without this file. The agent is told, and you can put it back."
      disabled={!amend.ready}
      onClick={(event) => event.detail < 2 && amend.start({ kind: "leave_out", paths: [path] })}
    >
      Leave out
    </button>
  );
}
