import { useCallback, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Card, Finding, ProposalId } from "../backend";
import type { ShowFile } from "../diff/DiffViewer";
import { isInDiff } from "./findingList";
import type { Place } from "./status";

export type TabId = "files" | "overview" | "pull_request";

export type CardView = ReturnType<typeof useCardView>;

type Options = {
  /** The card whose files are shown. In a delivery, that is the selected repository's. */
  card: Card;
  initialTab: TabId;
  /** The version to compare with at first, in place of the one that the owner last reviewed. */
  initialSince?: number | undefined;
  /** The result of the owner's last action, if it needs reading. Each new one opens the Overview. */
  news: unknown;
};

const find = (selector: string) => document.querySelector<HTMLElement>(`.card ${selector}`);

/** Holds what the owner is looking at on a card: the tab, the comparison, and the finding in hand. */
export function useCardView({ card, initialTab, initialSince, news }: Options) {
  const id = card.proposal_id;
  const [tab, setTab] = useState(initialTab);
  const [findingId, setFindingId] = useState<string | null>(null);
  const finding = card.findings.find((each) => each.id === findingId) ?? null;
  const [comparisons, setComparisons] = useState<Record<ProposalId, number | null>>({});
  const chosenSince = comparisons[id];
  const setSince = useCallback(
    (since: number | null) => setComparisons((before) => ({ ...before, [id]: since })),
    [id],
  );
  const showFile = useRef<ShowFile>(null);

  const [seenNews, setSeenNews] = useState(news);
  if (news !== seenNews) {
    setSeenNews(news);
    if (news) {
      setTab("overview");
      setFindingId(null);
    }
  }
  useEffect(() => {
    if (news) find("#panel-overview")?.scrollTo(0, 0);
  }, [news]);

  function openTab(next: TabId) {
    flushSync(() => setTab(next));
    find(next === "files" ? ".diff" : `#panel-${next}`)?.focus({ preventScroll: true });
  }
  function showInList({ id: wanted }: Finding) {
    openTab("overview");
    const row = find(`[data-finding="${CSS.escape(wanted)}"]`);
    row?.scrollIntoView({ block: "nearest" });
    row?.querySelector<HTMLElement>("input:enabled, button")?.focus();
  }
  function selectTab(next: TabId) {
    if (next !== "files") setFindingId(null);
    if (next === "overview" && finding) showInList(finding);
    else openTab(next);
  }

  function showFinding(wanted: Finding, preferRow: boolean) {
    setFindingId(wanted.id);
    if (!preferRow && isInDiff(wanted, card.files)) {
      openTab("files");
      showFile.current?.(wanted.path, wanted.line);
    } else {
      showInList(wanted);
    }
  }

  return {
    tab,
    /** Opens a tab. From a finding's line, the Overview opens at that finding. */
    selectTab,
    since: chosenSince === undefined ? (initialSince ?? card.last_reviewed_version) : chosenSince,
    setSince,
    showFile,
    /** The finding that the owner has gone to, which the status line then holds. */
    finding,
    closeFinding: () => setFindingId(null),
    /** Goes to a finding's line, or to its row if the diff does not have it. */
    showFinding: (wanted: Finding) => showFinding(wanted, false),
    /** The same, except for a finding that quotes lines: those are only in its row. */
    stepToFinding: (wanted: Finding) => showFinding(wanted, Boolean(wanted.excerpt)),
    showPlace: (place: Place) => {
      setFindingId(null);
      openTab(place === "pull_request" ? place : "overview");
      find(`[data-place="${place}"]`)?.scrollIntoView();
      if (place === "findings") find(".findings input:enabled:not(:checked)")?.focus();
    },
  };
}
