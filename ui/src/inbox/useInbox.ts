import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { backend, type RepositoryId } from "../backend";

/** How many finished cards to load at a time. */
const PAGE_SIZE = 30;

export const inboxQuery = (search: string, pages: number) => ({
  queryKey: ["inbox", search.trim(), pages],
  queryFn: () => backend.inbox(search, pages * PAGE_SIZE),
});

export const useInbox = (search = "", pages = 1) =>
  useQuery({ ...inboxQuery(search, pages), placeholderData: keepPreviousData });

/** Returns why a repository's background work is failing, if it is. */
export const useTrouble = (id: RepositoryId) =>
  useInbox()
    .data?.alerts.filter((alert) => alert.kind === "trouble")
    .find((trouble) => trouble.repository_id === id)?.error;
