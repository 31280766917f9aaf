import { useMutation } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { backend, type Card } from "../backend";
import { DiffStat } from "../components/DiffStat";
import { focusableWhenScrollable } from "../components/focusableWhenScrollable";
import { Markdown } from "../components/Markdown";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { ListeningIndicator } from "../feedback/ListeningIndicator";
import { RewordButton } from "../feedback/RewordButton";
import { formatCount, shortOid } from "../format";
import type { Navigate } from "../route";
import { BranchLine } from "./BranchLine";
import { Disclosures } from "./Disclosures";
import type { RemedyAction } from "./useRemedy";
import { VersionNote } from "./VersionNote";
import { describeAuthor, isPublication } from "./wording";

type Props = { card: Card; remedyAction: RemedyAction; navigate: Navigate };

/** The top of a card: its message, its branches, its version and origin, and the expandable panels. */
export function CardHeading({ card, remedyAction, navigate }: Props) {
  const { summary } = card;
  const refresh = useMutation({ mutationFn: () => backend.refresh(card.proposal_id) });
  const refreshButton = card.change_set_state === "open" && card.effect !== "import" && (
    <button
      aria-label="Refresh"
      title="Refresh: look at the remote now"
      aria-busy={refresh.isPending}
      onClick={() => refresh.isPending || refresh.mutate()}
    >
      <RefreshCw className={refresh.isPending ? "spin" : undefined} />
    </button>
  );
  return (
    <>
      <div className="message">
        <h1 ref={focusableWhenScrollable}>
          <Text>{card.title}</Text>
        </h1>
        {card.body && <Markdown>{card.body}</Markdown>}
        <RewordButton card={card} />
      </div>
      <VersionNote card={card} remedyAction={remedyAction} />
      <Disclosures card={card} action={refreshButton}>
        {isPublication(card) && <BranchLine card={card} remedyAction={remedyAction} navigate={navigate} />}
        {!isPublication(card) ? (
          <span className="chip">{card.effect === "reply" ? "Reply" : "Import"}</span>
        ) : (
          <>
            <span className="chip">
              Version <strong>{card.version}</strong>
            </span>
            <code className="chip" title={`${card.composition_oid}\n${describeAuthor(card)}`}>
              {shortOid(card.composition_oid)}
            </code>
          </>
        )}
        <span className="muted">
          <Text>{[card.agent, describeOrigin(card), formatCount(summary.files, "file")].join(" · ")}</Text>
        </span>
        <DiffStat {...summary} />
        {card.state === "pending" && card.effect !== "reply" && <ListeningIndicator card={card} />}
      </Disclosures>
      <ErrorNotice error={refresh.error} tone="warn" lead="The card was not refreshed." />
    </>
  );
}

function describeOrigin(card: Card): string {
  if (card.effect === "reply") return `on ${shortOid(card.composition_oid)}`;
  return card.checkout ? `checkout ${card.checkout.name}` : "imported";
}
