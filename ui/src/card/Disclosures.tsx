import { ChevronDown } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Card, CheckoutNote, Prompt } from "../backend";
import { focusableWhenScrollable } from "../components/focusableWhenScrollable";
import { Text } from "../components/Text";
import { CommentList } from "../feedback/CommentList";
import { useComments } from "../feedback/useComments";
import { useSession } from "../feedback/useSession";
import { formatCount } from "../format";
import { CommitList } from "./CommitList";
import { History } from "./History";
import { PullRequestPanel } from "./PullRequestPanel";

/**
 * Strips the count and the plural from a panel's name, so that "1 comment" and "2 comments" compare equal.
 */
const withoutCount = (name: string) => name.replace(/^[\d,]+ |s$/g, "");

type Props = {
  card: Card;
  /** A button for the end of the row. */
  action?: ReactNode;
  children: ReactNode;
};

/** A row with the card's facts (`children`) and buttons that each expand a panel below the row. */
export function Disclosures({ card, action, children }: Props) {
  const { checkout, pull_request_text, pull_request_options } = card;
  const [openName, setOpenName] = useState<string | null>(null);
  // Compare without the count, so that a panel stays open when its count changes.
  const isOpen = (name: string) => openName !== null && withoutCount(name) === withoutCount(openName);
  const comments = useComments(card);
  const panels: { name: string; content: ReactNode }[] = [];
  const { prompts } = useSession(card);
  if (prompts.length) {
    panels.push({
      name: prompts.length === 1 ? "Your prompt" : "Your prompts",
      content: <Prompts prompts={prompts} version={card.version} />,
    });
  }
  if (comments.length) {
    panels.push({
      name: formatCount(comments.length, "comment"),
      content: <CommentList card={card} comments={comments} />,
    });
  }
  if (checkout?.local_commit_count) {
    panels.push({
      name: formatCount(checkout.local_commit_count, "local commit"),
      content: <LocalCommits {...checkout} />,
    });
  }
  if (pull_request_text && pull_request_options) {
    panels.push({
      name: "Preview pull request",
      content: <PullRequestPanel card={card} text={pull_request_text} options={pull_request_options} />,
    });
  }
  panels.push({ name: "History", content: <History card={card} /> });

  return (
    <>
      <div className="facts">
        {children}
        <span className="disclosures">
          {panels.map(({ name }) => (
            <button
              key={name}
              aria-expanded={isOpen(name)}
              onClick={() => setOpenName(isOpen(name) ? null : name)}
            >
              {name} <ChevronDown />
            </button>
          ))}
          {action}
        </span>
      </div>
      {panels.find(({ name }) => isOpen(name))?.content}
    </>
  );
}

function Prompts({ prompts, version }: { prompts: Prompt[]; version: number }) {
  return (
    <section className="panel" aria-label="Your prompts">
      <p className="muted">As the agent's client reported. This stays on this machine.</p>
      {prompts.map((prompt, index) => (
        <p key={index} className="note" ref={focusableWhenScrollable}>
          {version > 1 && <span className="muted">Before version {prompt.version}: </span>}
          <Text>{prompt.text}</Text>
        </p>
      ))}
    </section>
  );
}

function LocalCommits({ local_commits, local_commit_count }: CheckoutNote) {
  return (
    <section className="panel" aria-label="Local commits">
      <p className="muted">Their content is in this version. The commits themselves are not published.</p>
      <CommitList
        label="Commits"
        commits={local_commits}
        unlisted={local_commit_count - local_commits.length}
      />
    </section>
  );
}
