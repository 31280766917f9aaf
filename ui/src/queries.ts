// The query client and the shared queries. The backend's journal is the only store, so any event in it
// invalidates every query.

import { MutationCache, QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import {
  backend,
  type ChangeSetId,
  type ProposalId,
  type Repository,
  type RepositoryId,
  type Settings,
} from "./backend";
import { topDialog, type DialogInput } from "./components/dialogInput";
import { refetchAll } from "./refresh";

/** The `meta` for a mutation that can start inside a dialog but does not save the dialog's input. */
export const SAVES_NO_INPUT = { savesInput: false };

/**
 * The dialog that each mutation started in. When the mutation succeeds, that dialog's input counts as
 * saved.
 */
const dialogOfMutation = new WeakMap<object, DialogInput | undefined>();

export const queryClient: QueryClient = new QueryClient({
  // The web view only calls the local backend, so being offline must not pause anything.
  defaultOptions: {
    queries: { retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onMutate: (_variables, mutation) => {
      if (mutation.meta === SAVES_NO_INPUT) return;
      dialogOfMutation.set(mutation, topDialog());
      topDialog()?.beginSave();
    },
    onSuccess: (_data, _variables, _context, mutation) => dialogOfMutation.get(mutation)?.endSave(true),
    onError: (_error, _variables, _context, mutation) => dialogOfMutation.get(mutation)?.endSave(false),
    onSettled: () => refetchAll(queryClient),
  }),
});

/**
 * How often to refetch the open card. A poll of the remote that finds nothing new adds no journal event,
 * but it does update when the gates were last checked.
 */
const CARD_POLL_MS = 15_000;

export const useAccounts = () => useQuery({ queryKey: ["accounts"], queryFn: backend.accounts });
export const useHosts = () => useQuery({ queryKey: ["hosts"], queryFn: backend.hosts });
export const useSettings = () => useQuery({ queryKey: ["settings"], queryFn: backend.settings });
export const useRepositories = () => useQuery({ queryKey: ["repositories"], queryFn: backend.repositories });
export const useHomePath = () =>
  useQuery({ queryKey: ["home"], queryFn: backend.homePath, staleTime: "static" });

/**
 * Saves some settings. It reads the current ones first, so that an unreadable settings file is never
 * overwritten.
 */
export const useSaveSettings = () =>
  useMutation({
    scope: { id: "settings" },
    mutationFn: async (change: Partial<Settings>) =>
      backend.saveSettings({ ...(await backend.settings()), ...change }),
  });

export const useRepository = (id: RepositoryId | null) =>
  useRepositories().data?.find(({ repository }) => repository.id === id)?.repository;

export const useFilters = (id: RepositoryId) =>
  useQuery({ queryKey: ["filters", id], queryFn: () => backend.filters(id) });

export const useRunners = () => useQuery({ queryKey: ["runners"], queryFn: backend.runners });
export const useTasks = () => useQuery({ queryKey: ["tasks"], queryFn: backend.tasks });
export const useWorkspaces = () => useQuery({ queryKey: ["workspaces"], queryFn: backend.workspaces });
export const useGrants = () => useQuery({ queryKey: ["grants"], queryFn: backend.grants });
export const useCheckTrials = (id: RepositoryId) =>
  useQuery({ queryKey: ["check trials", id], queryFn: () => backend.checkTrials(id) });

export const usePolicyForm = (id: RepositoryId) =>
  useQuery({ queryKey: ["policy", id], queryFn: () => backend.policyForm(id) });

export const accountOf = ({ destination }: Repository) =>
  destination.kind === "local" ? null : destination.account;

/** Fetches every event of a change set, oldest first. */
export const useLifecycle = (id: ChangeSetId) =>
  useQuery({ queryKey: ["lifecycle", id], queryFn: () => backend.lifecycle(id) });

export const cardQuery = (id: ProposalId) => ({ queryKey: ["card", id], queryFn: () => backend.card(id) });

export const useCard = (id: ProposalId) => useQuery({ ...cardQuery(id), refetchInterval: CARD_POLL_MS });
