import type { ProposalId, TaskId } from "./backend";

export type PageName = "start" | "tasks" | "repositories" | "agents" | "activity" | "settings";

/** What the main pane shows. */
export type Route =
  | { page: PageName }
  | { page: "task"; id: TaskId }
  | {
      page: "card";
      id: ProposalId;
      /** It takes the place of an earlier version that was on screen. */
      replacing?: boolean;
      /** It opens on what has changed since this version. */
      since?: number;
      /** It opens at this file. */
      file?: string | undefined;
    };

/** Two places with one identity are the same page, and moving between them loses nothing. */
export const routeKey = (route: Route) => ("id" in route ? route.id : route.page);

export type CardRoute = Extract<Route, { page: "card" }>;

export type Navigate = (route: Route) => void;
