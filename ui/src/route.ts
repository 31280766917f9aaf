import type { ProposalId, TaskId } from "./backend";

export type PageName = "start" | "tasks" | "repositories" | "agents" | "activity" | "settings";

/** The page that the main pane shows. */
export type Route =
  | { page: PageName }
  | { page: "task"; id: TaskId }
  | {
      page: "card";
      id: ProposalId;
      /** Whether this card replaces an earlier version that was on screen. */
      replacing?: boolean;
      /** An earlier version to compare with when the card opens. */
      since?: number;
      /** A file to scroll to when the card opens. */
      file?: string | undefined;
    };

/**
 * Identifies a route's page. Moving between routes with the same key keeps the page mounted, so no input is
 * lost.
 */
export const routeKey = (route: Route) => ("id" in route ? route.id : route.page);

export type CardRoute = Extract<Route, { page: "card" }>;

export type Navigate = (route: Route) => void;
