import { useEffect, useState } from "react";

/** Longer than a double click, or than a hand takes to stop. */
const CLICK_GUARD_MS = 1200;

/** True for a moment after a card has taken another's place, when a click may be meant for that one. */
export function useJustReplaced(replacing: boolean): boolean {
  const [justReplaced, setJustReplaced] = useState(replacing);
  useEffect(() => {
    const timer = setTimeout(() => setJustReplaced(false), CLICK_GUARD_MS);
    return () => clearTimeout(timer);
  }, []);
  return justReplaced;
}
