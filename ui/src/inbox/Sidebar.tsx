import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import type { ProposalId } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useShortcut } from "../keys/useShortcut";
import { cardQuery } from "../queries";
import { railPage, type Navigate, type PageName, type Route } from "../route";
import { AlertItem } from "./AlertItem";
import { CardList } from "./CardList";
import { inListOrder, isListed, needsOwner } from "./groups";
import { InboxSearch } from "./InboxSearch";
import { Rail } from "./Rail";
import { inboxQuery, useInbox } from "./useInbox";

/** Matches the windows in which the list has no room beside a page. `inbox.css` has the same width. */
const NARROW = "(width < 1100px)";
const FIRST_PAGE = { search: "", pages: 1, withArchived: false };

type Props = { route: Route; navigate: Navigate; onLink: (path: string) => void };

/** The rail, and the inbox's list with its search. */
export function Sidebar({ route, navigate, onLink }: Props) {
  const [listing, setListing] = useState(FIRST_PAGE);
  const { search, pages, withArchived } = listing;
  /** Whether the list is open over the page. It has no effect while the list is beside the page. */
  const [unfolded, setUnfolded] = useState(false);
  const client = useQueryClient();
  const inbox = useInbox(search, pages);
  const { entries: loaded = [], alerts = [], more = false } = inbox.data ?? {};
  const entries = inListOrder(withArchived || search.trim() ? loaded : loaded.filter(isListed));
  const hasArchived = entries.length < loaded.length;
  // If a newer version has replaced the open card in the list, that version's entry stands for it.
  const openId = route.page === "card" ? route.id : null;
  const card = useQuery({ ...cardQuery(openId ?? ""), enabled: openId !== null }).data;
  const current =
    entries.find((entry) => entry.proposal_id === openId) ??
    entries.find((entry) => entry.proposal_id === card?.newer_proposal_id);
  const lastOpened = useRef<string>(null);
  useEffect(() => {
    if (current) lastOpened.current = current.change_set_id;
  }, [current]);

  const foldAndNavigate: Navigate = (next) => {
    setUnfolded(false);
    navigate(next);
  };
  const open = (id?: ProposalId) => id && foldAndNavigate({ page: "card", id });
  const openPage = (page: PageName) => {
    if (page !== "start") foldAndNavigate({ page });
    else if (matchMedia(NARROW).matches) setUnfolded(!unfolded);
    else if (railPage(route) !== "start") {
      const last = entries.find((entry) => entry.change_set_id === lastOpened.current);
      foldAndNavigate(last ? { page: "card", id: last.proposal_id } : { page });
    }
  };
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
    <aside className="sidebar" data-unfolded={unfolded}>
      <Rail current={railPage(route)} onOpen={openPage} />
      <div className="backdrop" onClick={() => setUnfolded(false)} />
      <div className="drawer" onKeyDown={moveFocus}>
        <InboxSearch
          value={search}
          onChange={(search) => setListing({ ...FIRST_PAGE, search })}
          onEnter={() => void openFirst()}
          onActiveChange={(active) => flushSync(() => setUnfolded(active))}
        />
        <nav className="inbox" aria-label="Cards" aria-busy={inbox.isPlaceholderData}>
          {route.page !== "start" && <ErrorNotice error={inbox.error} />}
          <CardList
            entries={entries}
            alerts={alerts.map((alert) => (
              <AlertItem
                key={JSON.stringify(alert)}
                alert={alert}
                route={route}
                navigate={foldAndNavigate}
                onLink={onLink}
              />
            ))}
            more={more}
            current={current}
            onOpen={open}
          />
          {inbox.isSuccess && !entries.length && !alerts.length && (
            <p className="nothing">
              {search
                ? "No card matches. Try a word of a message, a path, a repository or an agent."
                : "Nothing waits for you. What agents propose appears here."}
            </p>
          )}
          {(hasArchived || more) && (
            <Button
              variant="link"
              onClick={() =>
                setListing({ search, pages: hasArchived ? pages : pages + 1, withArchived: true })
              }
            >
              Show older cards
            </Button>
          )}
          {withArchived && !search && (
            <Button variant="link" onClick={() => setListing(FIRST_PAGE)}>
              Hide older cards
            </Button>
          )}
        </nav>
      </div>
    </aside>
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
