import type { ProposalId, TaskId } from "./backend";

export type Page = "start" | "tasks" | "repositories" | "agents" | "activity" | "settings";

/** What the main pane shows. */
export type Place =
  | { page: Page }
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
export const identityOf = (place: Place) => ("id" in place ? place.id : place.page);

export type CardPlace = Extract<Place, { page: "card" }>;

export type Go = (place: Place) => void;
