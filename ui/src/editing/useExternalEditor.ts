import { useMutation, useQueries } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { backend, type Card, type ChangeSetId, type ProposalId } from "../backend";
import { canAmend } from "../feedback/useAmend";

const POLL_MS = 1000;

/** For each change set, the text that its checkout's files had when the owner opened them in an editor. */
const openedFiles = new Map<ChangeSetId, ReadonlyMap<string, string>>();

/** The saved files of each card on screen. */
const savedPaths = new Map<ProposalId, string[]>();

/** Returns the files that the owner has changed in an editor, and has neither added to this card nor ignored. */
export const unaddedFiles = (id: ProposalId) => savedPaths.get(id) ?? [];

/** A file that has been saved since the owner opened it. */
export type SavedFile = { path: string; before: string; now: string };

export type ExternalEditor = ReturnType<typeof useExternalEditor>;

/** Opens the card's checkout in the owner's editor or a terminal, and watches the opened files for changes. */
export function useExternalEditor(card: Card) {
  const { proposal_id, change_set_id } = card;
  const [opened, setOpened] = useState(openedFiles.get(change_set_id));
  function remember(path: string, text: string) {
    const next = new Map(openedFiles.get(change_set_id)).set(path, text);
    openedFiles.set(change_set_id, next);
    setOpened(next);
  }

  const watched = canAmend(card) ? [...(opened ?? [])] : [];
  const texts = useQueries({
    queries: watched.map(([path]) => ({
      queryKey: ["checkout text", proposal_id, path],
      queryFn: () => backend.checkoutText(proposal_id, path),
      refetchInterval: POLL_MS,
      gcTime: 0,
    })),
  });
  const saved = watched.flatMap(([path, before], index): SavedFile[] => {
    const now = texts[index]?.data;
    return now === undefined || now === before ? [] : [{ path, before, now }];
  });

  useEffect(() => {
    savedPaths.set(
      proposal_id,
      saved.map(({ path }) => path),
    );
    return () => void savedPaths.delete(proposal_id);
  });

  const open = useMutation({
    mutationFn: async (place: { path: string; line: number } | "terminal") => {
      if (place === "terminal") return backend.openTerminal(proposal_id);
      // A file that is not UTF-8 can be opened, but not watched.
      const text = await backend.checkoutText(proposal_id, place.path).catch(() => null);
      if (text !== null && !opened?.has(place.path)) remember(place.path, text);
      return backend.openEditor(proposal_id, place.path, place.line);
    },
  });
  return {
    available: card.checkout !== null,
    openFile: (path: string, line: number) => open.mutate({ path, line }),
    openTerminal: () => open.mutate("terminal"),
    error: open.error,
    clearError: open.reset,
    saved,
    /** Stops offering a file's changes so far. */
    settle: ({ path, now }: SavedFile) => remember(path, now),
  };
}
