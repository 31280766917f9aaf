import type { ReactNode } from "react";
import type { Card } from "../backend";
import { CheckSummary } from "../checks/CheckSummary";
import { DiffStat } from "../components/DiffStat";
import { TabList, TabPanel, type Tab } from "../components/Tabs";
import { Text } from "../components/Text";
import { DiffViewer } from "../diff/DiffViewer";
import { formatNumber } from "../format";
import { hasPullRequestTab, PullRequestTab } from "../pull-requests/PullRequestTab";
import type { CardView, TabId } from "./useCardView";
import type { RemedyAction } from "./useRemedy";

type Props = {
  title: string;
  /** What stands at the end of the title's line. */
  beside: ReactNode;
  /** The line under the title. */
  origin: ReactNode;
  status: ReactNode;
  /** The card that the tabs are about. In a delivery, that is the selected repository's. */
  card: Card;
  /** How many things on the Overview need the owner. */
  toDo: number;
  view: CardView;
  remedyAction: RemedyAction;
  overview: ReactNode;
  footer: ReactNode;
};

/** The frame of a card: a header whose height never changes, the tabs, and the bar of actions. */
export function CardLayout(props: Props) {
  const { title, beside, origin, status, card, toDo, view, remedyAction, overview, footer } = props;
  const { showFile, since, setSince } = view;
  const tabs: Tab<TabId>[] = [
    {
      id: "files",
      name: "Files",
      chord: "1",
      badge: (
        <>
          <span className="pill count">{formatNumber(card.summary.files)}</span>{" "}
          <DiffStat {...card.summary} />
        </>
      ),
    },
    {
      id: "overview",
      name: "Overview",
      chord: "2",
      badge: toDo > 0 && <span className="pill warn">{toDo}</span>,
    },
  ];
  if (hasPullRequestTab(card)) {
    const posts = card.discussion?.posts.length ?? 0;
    const badge = posts > 0 && <span className="pill count">{posts}</span>;
    tabs.push({ id: "pull_request", name: "Pull request", chord: "3", badge });
  }
  const tab = tabs.some(({ id }) => id === view.tab) ? view.tab : "overview";
  return (
    <article className="card" aria-label="Card">
      <header>
        <div className="title-line">
          <h1 className="cut" title={title}>
            <Text>{title}</Text>
          </h1>
          {beside}
        </div>
        {origin}
        {status}
        <div className="tab-line">
          <TabList label="Parts of the card" tabs={tabs} selected={tab} onSelect={view.selectTab} />
          <CheckSummary card={card} onShow={view.showPlace} />
        </div>
      </header>
      <div className="tab-panels">
        <TabPanel id="files" selected={tab === "files"}>
          <DiffViewer key={card.proposal_id} ref={showFile} card={card} since={since} onSince={setSince} />
        </TabPanel>
        <TabPanel id="overview" selected={tab === "overview"} scrolls>
          {overview}
        </TabPanel>
        {hasPullRequestTab(card) && (
          <TabPanel id="pull_request" selected={tab === "pull_request"} scrolls>
            <PullRequestTab card={card} remedyAction={remedyAction} />
          </TabPanel>
        )}
      </div>
      {footer}
    </article>
  );
}
