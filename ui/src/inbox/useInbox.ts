import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { backend } from "../backend";

/** How many finished cards to load at a time. */
const PAGE_SIZE = 30;

export const inboxQuery = (search: string, pages: number) => ({
  queryKey: ["inbox", search.trim(), pages],
  queryFn: () => backend.inbox(search, pages * PAGE_SIZE),
});

export const useInbox = (search = "", pages = 1) =>
  useQuery({ ...inboxQuery(search, pages), placeholderData: keepPreviousData });
