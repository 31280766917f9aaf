import { useState } from "react";
import type { Card } from "../backend";
import { Button } from "../components/Form";
import { useDrafts } from "../feedback/useComments";
import { formatCount } from "../format";
import { useShortcut } from "../keys/useShortcut";
import { ReplyButton } from "../pull-requests/ReplyButton";
import { SendBackDialog } from "./SendBackDialog";

/** The footer of a published card whose change set goes on. */
export function PublishedBar({ card }: { card: Card }) {
  const [sending, setSending] = useState(false);
  const draftCount = useDrafts(card).total;
  useShortcut({ keys: "r", label: "Request changes", group: "Review" }, () => setSending(true));
  return (
    <footer className="action-bar">
      <div className="action">
        <p className="cut muted">The next version goes onto the same branch.</p>
        {draftCount > 0 && <p className="cut obstacle">{formatCount(draftCount, "comment")} not sent</p>}
      </div>
      <ReplyButton card={card} to={null} />
      <Button onClick={() => setSending(true)}>Request changes</Button>
      {sending && <SendBackDialog card={card} kind="request_changes" onClose={() => setSending(false)} />}
    </footer>
  );
}
