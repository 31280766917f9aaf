import { use } from "react";
import type { Amendment, Card } from "../backend";
import { AmendContext, canAmend } from "../feedback/useAmend";

/** The buttons in a file's heading that take back the owner's last edit of it, and the hunks that were dropped. */
export function FileAmendments({ card, path }: { card: Card; path: string }) {
  const amend = use(AmendContext);
  if (!amend || !canAmend(card)) return null;
  const edit = card.owner_edits.findLast((edit) => edit.path === path);
  const renderButton = (label: string, amendment: Amendment) => (
    <button
      className="link"
      aria-label={`${label} in ${path}`}
      disabled={!amend.ready}
      onClick={(event) => event.detail < 2 && amend.start(amendment)}
    >
      {label}
    </button>
  );
  return (
    <>
      {edit && renderButton("Undo your edit", { kind: "undo_edit", version: edit.version })}
      {card.left_out.includes(path) &&
        renderButton("Put back dropped lines", { kind: "put_back", paths: [path] })}
    </>
  );
}
