import { useIsMutating } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { AccountsPage } from "./accounts/AccountsPage";
import { ActivityPage } from "./activity/ActivityPage";
import { AgentsPage } from "./agents/AgentsPage";
import { onPlaceChosen } from "./backend";
import { CardPage } from "./card/CardPage";
import { MissedRefusalNotices } from "./card/MissedRefusalNotices";
import { DiscardPrompts } from "./components/DiscardPrompts";
import { inListOrder, isListed, needsOwner } from "./inbox/groups";
import { Sidebar } from "./inbox/Sidebar";
import { StartPage } from "./inbox/StartPage";
import { useInbox } from "./inbox/useInbox";
import { ShortcutsDialog } from "./keys/ShortcutsDialog";
import { useShortcut } from "./keys/useShortcut";
import { useSettings } from "./queries";
import { LinkDialog } from "./repositories/LinkDialog";
import { RepositoriesPage } from "./repositories/RepositoriesPage";
import { RepositoryPage } from "./repositories/RepositoryPage";
import { railPage, routeKey, type Route } from "./route";
import { SettingsPage } from "./settings/SettingsPage";
import { useZoom } from "./settings/useZoom";
import { TaskPage } from "./tasks/TaskPage";
import { TasksPage } from "./tasks/TasksPage";
import { useRoute } from "./useRoute";

/** The whole window: the rail and the inbox, the page for the current route, and the dialogs that any page can open. */
export function App({ initialRoute }: { initialRoute: Route }) {
  const { route, navigate, replace } = useRoute(initialRoute);
  /** The initial folder of the link dialog, or null while that dialog is closed. */
  const [linkPath, setLinkPath] = useState<string | null>(null);
  const [shortcutsOpen, setShortcutsOpen] = useState(false);
  const theme = useSettings().data?.theme;
  const inbox = useInbox();
  const idle = useIsMutating() === 0;

  // Leave the start page for the first card, once. A card that arrives later never replaces the open one.
  const entries = inListOrder(inbox.data?.entries.filter(isListed) ?? []);
  const firstEntry = entries.find(needsOwner) ?? entries[0];
  if (route.page === "start" && firstEntry && idle) {
    replace({ page: "card", id: firstEntry.proposal_id, unasked: true });
  }

  useEffect(() => {
    const subscription = onPlaceChosen(navigate);
    return () => void subscription.then((unsubscribe) => unsubscribe());
  }, [navigate]);
  // On a new page, focus the main pane, so that Tab starts from its top and the arrow keys scroll it.
  const main = useRef<HTMLElement>(null);
  const pageKey = routeKey(route);
  useEffect(() => {
    if (!document.activeElement?.closest("main, dialog, .search")) main.current?.focus();
    main.current?.scrollTo(0, 0);
  }, [pageKey]);
  useEffect(() => {
    document.documentElement.dataset.theme = theme ?? "system";
  }, [theme]);

  useZoom();
  useShortcut({ keys: "?", label: "Show these shortcuts", group: "Window" }, () => setShortcutsOpen(true));

  return (
    <div className="app" data-inbox={railPage(route) === "start"}>
      <Sidebar route={route} navigate={navigate} onLink={setLinkPath} />
      <main ref={main} tabIndex={-1}>
        {route.page === "start" && !inbox.isPending && (
          <StartPage
            inbox={inbox.data}
            error={inbox.error}
            onLink={() => setLinkPath("")}
            navigate={navigate}
          />
        )}
        {route.page === "card" && <CardPage key={route.id} route={route} navigate={navigate} />}
        {route.page === "tasks" && <TasksPage navigate={navigate} />}
        {route.page === "task" && <TaskPage key={route.id} id={route.id} navigate={navigate} />}
        {route.page === "repositories" && <RepositoriesPage onLink={setLinkPath} navigate={navigate} />}
        {route.page === "repository" && (
          <RepositoryPage key={route.id} route={route} onLink={setLinkPath} navigate={navigate} />
        )}
        {route.page === "accounts" && <AccountsPage onLink={() => setLinkPath("")} navigate={navigate} />}
        {route.page === "agents" && <AgentsPage navigate={navigate} />}
        {route.page === "activity" && <ActivityPage navigate={navigate} />}
        {route.page === "settings" && <SettingsPage onHelp={() => setShortcutsOpen(true)} />}
      </main>
      {shortcutsOpen && <ShortcutsDialog onClose={() => setShortcutsOpen(false)} />}
      {linkPath !== null && <LinkDialog path={linkPath} onClose={() => setLinkPath(null)} />}
      <MissedRefusalNotices navigate={navigate} />
      <DiscardPrompts />
    </div>
  );
}
