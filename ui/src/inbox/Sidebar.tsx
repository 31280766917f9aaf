import { useQuery, useQueryClient } from "@tanstack/react-query";
import { CirclePause, Inbox, SquareTerminal } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import type { InboxEntry, ProposalId } from "../backend";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { useShortcut } from "../keys/useShortcut";
import type { Go, Place } from "../place";
import { cardQuery, useLinkRequests, useSettings } from "../queries";
import { LinkOffers } from "../repositories/LinkOffers";
import { Cards } from "./Cards";
import { inOrder, waits } from "./groups";
import { Pages, TasksButton } from "./Pages";
import { Search } from "./Search";
import { inboxQuery, useInbox } from "./useInbox";

type Props = { place: Place; go: Go; onLink: (path: string) => void };

export function Sidebar({ place, go, onLink }: Props) {
  const [{ search, pages }, show] = useState({ search: "", pages: 1 });
  /** In a narrow window the list is folded away, and opens over the page. */
  const [unfolded, unfold] = useState(false);
  const client = useQueryClient();
  const inbox = useInbox(search, pages);
  const terminalApprovals = useSettings().data?.terminal_approvals;
  const entries = inOrder(inbox.data?.entries ?? []);
  const offers = useLinkRequests().data?.length ?? 0;
  const waiting = entries.filter(waits).length + offers;
  const current = useCurrent(place, entries);

  const leave: Go = (next) => {
    unfold(false);
    go(next);
  };
  const open = (id?: ProposalId) => id && leave({ page: "card", id });
  const step = (by: number) => open(entries[current ? entries.indexOf(current) + by : 0]?.proposal_id);
  useShortcut({ keys: "j", label: "Next card", group: "Inbox", repeat: true }, () => step(1));
  useShortcut({ keys: "k", label: "Previous card", group: "Inbox", repeat: true }, () => step(-1));
  useShortcut({ keys: "Shift+W", label: "Next card that waits", group: "Inbox" }, () => {
    const after = entries.slice(current ? entries.indexOf(current) + 1 : 0);
    open([...after, ...entries].find(waits)?.proposal_id);
  });
  // The list on screen may still be that of the letters before.
  const openFirst = () =>
    client.query(inboxQuery(search, pages)).then(
      (found) => open(inOrder(found.entries)[0]?.proposal_id),
      () => undefined,
    );

  return (
    <aside className="sidebar" data-unfolded={unfolded} onKeyDown={moveFocus}>
      <button
        className="unfold"
        aria-label={`Inbox, ${waiting} waiting`}
        aria-expanded={unfolded}
        title={terminalApprovals ? "Inbox. Terminal approvals are on" : "Inbox"}
        onClick={() => unfold(!unfolded)}
      >
        <Inbox />
        {waiting > 0 && <span className="pill info">{waiting}</span>}
        {terminalApprovals && <SquareTerminal className="warn" />}
      </button>
      <div className="backdrop" onClick={() => unfold(false)} />
      <div className="drawer">
        <Search
          value={search}
          onChange={(search) => show({ search, pages: 1 })}
          onEnter={() => void openFirst()}
          onWanted={(wanted) => flushSync(() => unfold(wanted))}
        />
        <nav className="inbox" aria-label="Cards" aria-busy={inbox.isPlaceholderData}>
          <LinkOffers onLink={onLink} />
          {place.page !== "start" && <Failed error={inbox.error} />}
          <Cards entries={entries} more={inbox.data?.more ?? false} current={current} onOpen={open} />
          {inbox.data?.more && (
            <Button look="link" onClick={() => show({ search, pages: pages + 1 })}>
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
        {inbox.data?.grants_paused && (
          <button className="standing-notice info" onClick={() => leave({ page: "repositories" })}>
            <CirclePause /> Grants are paused
          </button>
        )}
        {terminalApprovals && (
          <button
            className="standing-notice terminal-approvals warn"
            onClick={() => leave({ page: "settings" })}
          >
            <SquareTerminal /> Terminal approvals are on
          </button>
        )}
        <TasksButton place={place} go={leave} />
        <Pages place={place} go={leave} />
      </div>
    </aside>
  );
}

/** The entry of the card on screen, even once a newer version has taken its place in the list. */
function useCurrent(place: Place, entries: InboxEntry[]) {
  const id = place.page === "card" ? place.id : null;
  const card = useQuery({ ...cardQuery(id ?? ""), enabled: id !== null }).data;
  return (
    entries.find((entry) => entry.proposal_id === id) ??
    entries.find((entry) => entry.proposal_id === card?.newer_proposal_id)
  );
}

/** The arrow keys walk from the search field through the cards. */
function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [
    ...event.currentTarget.querySelectorAll<HTMLElement>(".search input, .entry, .inbox > .link"),
  ];
  stops[stops.findIndex((stop) => stop === event.target) + step]?.focus();
}
