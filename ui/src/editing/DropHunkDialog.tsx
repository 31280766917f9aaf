import { Dialog } from "../components/Dialog";
import { DialogActions } from "../components/Form";
import { formatCount } from "../format";
import type { RiskyDrop } from "./useEditing";

/** Asks before a hunk is dropped that has more in it than the lines on screen. */
export function DropHunkDialog({ drop, onClose }: { drop: RiskyDrop; onClose: () => void }) {
  const { lines, movedTo, movedFrom } = drop;
  return (
    <Dialog title={`Drop all ${formatCount(lines, "line")} of this hunk?`} onClose={onClose}>
      {movedTo && <p>It has code that moved here. That would then be gone from both places.</p>}
      {movedFrom && <p>It has code that moved away from here. That would then be in both places.</p>}
      {!movedTo && !movedFrom && <p>Some of its lines are folded, and would be dropped too.</p>}
      <p className="muted">To change only the lines that you see, edit them instead.</p>
      <DialogActions
        variant="danger"
        onCancel={onClose}
        onClick={() => {
          onClose();
          drop.start();
        }}
      >
        Drop the hunk
      </DialogActions>
    </Dialog>
  );
}
