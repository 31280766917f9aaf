import type { ProposalId, RepositoryId, TaskId } from "./backend";
import type { Section } from "./repositories/sections";

export type PageName = "start" | "tasks" | "repositories" | "agents" | "accounts" | "activity" | "settings";

/** The page that the main pane shows. */
export type Route = (
  | { page: PageName }
  | { page: "task"; id: TaskId }
  | { page: "repository"; id: RepositoryId; section?: Section }
  | {
      page: "card";
      id: ProposalId;
      /** Whether this card replaces an earlier version that was on screen. */
      replacing?: boolean;
      /** Whether it opened by itself: at launch, or on arriving in an empty inbox. */
      unasked?: boolean;
      /** An earlier version to compare with when the card opens. */
      since?: number;
      /** A file to scroll to when the card opens, and a line of its new side. */
      file?: string | undefined;
      line?: number;
    }
) & {
  /** Whether the page was opened from the inbox's list, which then stays beside it. */
  fromInbox?: boolean;
};

/**
 * Identifies a route's page. Moving between routes with the same key keeps the page mounted, so no input is
 * lost.
 */
export const routeKey = (route: Route) => ("id" in route ? route.id : route.page);

/** Returns the item of the rail that a route belongs to. */
export function railPage({ page, fromInbox }: Route): PageName {
  if (fromInbox || page === "card") return "start";
  if (page === "task") return "tasks";
  return page === "repository" ? "repositories" : page;
}

export type CardRoute = Extract<Route, { page: "card" }>;

export type RepositoryRoute = Extract<Route, { page: "repository" }>;

export type Navigate = (route: Route) => void;
