import { useEffect, useState } from "react";

/**
 * How long pushing stays disabled. Longer than a double click, or than it takes to stop a click in
 * progress.
 */
const CLICK_GUARD_MS = 1200;

/**
 * Returns true for a moment after this card has replaced another, when a click may still be meant for the
 * old one.
 */
export function useJustReplaced(replacing: boolean): boolean {
  const [justReplaced, setJustReplaced] = useState(replacing);
  useEffect(() => {
    const timer = setTimeout(() => setJustReplaced(false), CLICK_GUARD_MS);
    return () => clearTimeout(timer);
  }, []);
  return justReplaced;
}
