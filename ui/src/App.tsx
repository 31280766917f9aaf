import { useIsMutating } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { Activity } from "./activity/Activity";
import { AgentsPage } from "./agents/AgentsPage";
import { onCardChosen } from "./backend";
import { CardPage } from "./card/CardPage";
import { DiscardQuestions } from "./components/DiscardQuestions";
import { inOrder } from "./inbox/groups";
import { Sidebar } from "./inbox/Sidebar";
import { Start } from "./inbox/Start";
import { useInbox } from "./inbox/useInbox";
import { Help } from "./keys/Help";
import { useShortcut } from "./keys/useShortcut";
import { identityOf, type Place } from "./place";
import { useSettings } from "./queries";
import { LinkDialog } from "./repositories/LinkDialog";
import { Repositories } from "./repositories/Repositories";
import { SettingsPage } from "./settings/SettingsPage";
import { useZoom } from "./settings/useZoom";
import { TaskPage } from "./tasks/TaskPage";
import { TasksPage } from "./tasks/TasksPage";
import { usePlace } from "./usePlace";

export function App({ start }: { start: Place }) {
  const { place, go, replace } = usePlace(start);
  /** The folder that the link dialog starts from, while it is open. */
  const [linking, setLinking] = useState<string | null>(null);
  const [helping, setHelping] = useState(false);
  const theme = useSettings().data?.theme;
  const inbox = useInbox();
  const settled = useIsMutating() === 0;

  // A card is chosen once and then kept, so that a later arrival never takes its place.
  const first = inOrder(inbox.data?.entries ?? [])[0];
  if (place.page === "start" && first && settled) replace({ page: "card", id: first.proposal_id });

  useEffect(() => {
    const listening = onCardChosen((id) => go({ page: "card", id }));
    return () => void listening.then((stop) => stop());
  }, [go]);
  // Tab goes on from the top of the page that was asked for, and the arrow keys scroll it.
  const main = useRef<HTMLElement>(null);
  const shown = identityOf(place);
  useEffect(() => {
    if (!document.activeElement?.closest("main, dialog, .search")) main.current?.focus();
    main.current?.scrollTo(0, 0);
  }, [shown]);
  useEffect(() => {
    document.documentElement.dataset.theme = theme ?? "system";
  }, [theme]);

  useZoom();
  useShortcut({ keys: "?", label: "Show these shortcuts", group: "Window" }, () => setHelping(true));

  return (
    <div className="app">
      <Sidebar place={place} go={go} onLink={setLinking} />
      <main ref={main} tabIndex={-1}>
        {place.page === "start" && !inbox.isPending && (
          <Start failure={inbox.error} onLink={() => setLinking("")} go={go} />
        )}
        {place.page === "card" && <CardPage key={place.id} place={place} go={go} />}
        {place.page === "tasks" && <TasksPage go={go} />}
        {place.page === "task" && <TaskPage key={place.id} id={place.id} go={go} />}
        {place.page === "repositories" && <Repositories onLink={setLinking} go={go} />}
        {place.page === "agents" && <AgentsPage go={go} />}
        {place.page === "activity" && <Activity go={go} />}
        {place.page === "settings" && <SettingsPage onHelp={() => setHelping(true)} />}
      </main>
      {helping && <Help onClose={() => setHelping(false)} />}
      {linking !== null && <LinkDialog path={linking} onClose={() => setLinking(null)} />}
      <DiscardQuestions />
    </div>
  );
}
