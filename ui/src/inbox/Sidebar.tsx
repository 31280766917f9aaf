import { useQuery, useQueryClient } from "@tanstack/react-query";
import { CirclePause, Inbox, SquareTerminal, TriangleAlert } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import type { InboxEntry, ProposalId } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useShortcut } from "../keys/useShortcut";
import { cardQuery, useLinkRequests, useSettings } from "../queries";
import { LinkOffers } from "../repositories/LinkOffers";
import type { Navigate, Route } from "../route";
import { CardList } from "./CardList";
import { inListOrder, needsOwner } from "./groups";
import { InboxSearch } from "./InboxSearch";
import { PageNav, TasksButton } from "./PageNav";
import { inboxQuery, useInbox } from "./useInbox";

type Props = { route: Route; navigate: Navigate; onLink: (path: string) => void };

/** The inbox, its search and the page links. */
export function Sidebar({ route, navigate, onLink }: Props) {
  const [listing, setListing] = useState({ search: "", pages: 1 });
  const { search, pages } = listing;
  /**
   * Whether the sidebar is open over the page. It applies only in a narrow window, where the sidebar folds
   * away.
   */
  const [unfolded, setUnfolded] = useState(false);
  const client = useQueryClient();
  const inbox = useInbox(search, pages);
  const troubles = inbox.data?.troubles ?? [];
  const terminalApprovals = useSettings().data?.terminal_approvals;
  const entries = inListOrder(inbox.data?.entries ?? []);
  const offerCount = useLinkRequests().data?.length ?? 0;
  const waitingCount = entries.filter(needsOwner).length + offerCount;
  const current = useCurrentEntry(route, entries);

  const foldAndNavigate: Navigate = (next) => {
    setUnfolded(false);
    navigate(next);
  };
  const open = (id?: ProposalId) => id && foldAndNavigate({ page: "card", id });
  const step = (direction: number) => {
    const index = current ? entries.indexOf(current) + direction : 0;
    open(entries[index]?.proposal_id);
  };
  useShortcut({ keys: "j", label: "Next card", group: "Inbox", repeat: true }, () => step(1));
  useShortcut({ keys: "k", label: "Previous card", group: "Inbox", repeat: true }, () => step(-1));
  useShortcut({ keys: "Shift+W", label: "Next card that waits", group: "Inbox" }, () => {
    const after = entries.slice(current ? entries.indexOf(current) + 1 : 0);
    open([...after, ...entries].find(needsOwner)?.proposal_id);
  });
  // Query again, because the list on screen may still be the result for an earlier search text.
  const openFirst = () =>
    client.query(inboxQuery(search, pages)).then(
      (found) => open(inListOrder(found.entries)[0]?.proposal_id),
      () => undefined,
    );

  return (
    <aside className="sidebar" data-unfolded={unfolded} onKeyDown={moveFocus}>
      <button
        className="unfold"
        aria-label={`Inbox, ${waitingCount} waiting`}
        aria-expanded={unfolded}
        title={terminalApprovals ? "Inbox. Terminal approvals are on" : "Inbox"}
        onClick={() => setUnfolded(!unfolded)}
      >
        <Inbox />
        {waitingCount > 0 && <span className="pill info">{waitingCount}</span>}
        {terminalApprovals && <SquareTerminal className="warn" />}
      </button>
      <div className="backdrop" onClick={() => setUnfolded(false)} />
      <div className="drawer">
        <InboxSearch
          value={search}
          onChange={(search) => setListing({ search, pages: 1 })}
          onEnter={() => void openFirst()}
          onActiveChange={(active) => flushSync(() => setUnfolded(active))}
        />
        <nav className="inbox" aria-label="Cards" aria-busy={inbox.isPlaceholderData}>
          <LinkOffers onLink={onLink} />
          {route.page !== "start" && <ErrorNotice error={inbox.error} />}
          <CardList entries={entries} more={inbox.data?.more ?? false} current={current} onOpen={open} />
          {inbox.data?.more && (
            <Button variant="link" onClick={() => setListing({ search, pages: pages + 1 })}>
              Show older cards
            </Button>
          )}
          {inbox.isSuccess && !entries.length && (
            <p className="nothing">
              {search
                ? "No card matches. Try a word of a message, a path, a repository or an agent."
                : "No cards yet. What agents propose appears here."}
            </p>
          )}
        </nav>
        {troubles.length > 0 && (
          <button className="standing-notice warn" onClick={() => foldAndNavigate({ page: "repositories" })}>
            <TriangleAlert />
            <Text>{`Trouble in ${troubles.length === 1 ? troubles[0]?.repository : `${troubles.length} repositories`}`}</Text>
          </button>
        )}
        {inbox.data?.grants_paused && (
          <button className="standing-notice info" onClick={() => foldAndNavigate({ page: "repositories" })}>
            <CirclePause /> Grants are paused
          </button>
        )}
        {terminalApprovals && (
          <button
            className="standing-notice terminal-approvals warn"
            onClick={() => foldAndNavigate({ page: "settings" })}
          >
            <SquareTerminal /> Terminal approvals are on
          </button>
        )}
        <TasksButton route={route} navigate={foldAndNavigate} />
        <PageNav route={route} navigate={foldAndNavigate} />
      </div>
    </aside>
  );
}

/**
 * Finds the inbox entry of the open card. If a newer version has replaced it in the list, returns that
 * version's entry.
 */
function useCurrentEntry(route: Route, entries: InboxEntry[]) {
  const id = route.page === "card" ? route.id : null;
  const card = useQuery({ ...cardQuery(id ?? ""), enabled: id !== null }).data;
  return (
    entries.find((entry) => entry.proposal_id === id) ??
    entries.find((entry) => entry.proposal_id === card?.newer_proposal_id)
  );
}

/** Moves the focus between the search field and the cards, on the up and down arrow keys. */
function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [
    ...event.currentTarget.querySelectorAll<HTMLElement>(".search input, .entry, .inbox > .link"),
  ];
  const index = stops.findIndex((stop) => stop === event.target);
  stops[index + step]?.focus();
}
