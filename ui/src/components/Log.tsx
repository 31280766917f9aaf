import { useLayoutEffect, useRef } from "react";
import { Text } from "./Text";

/** Matches ANSI colour and erase-line codes, which many programs print even when told not to. */
// eslint-disable-next-line no-control-regex
const ANSI_ESCAPES = /\u001b\[[0-9;]*[mK]/g;

/**
 * How often to poll a running program's output. Output adds no journal event, so nothing else refreshes it.
 */
export const LOG_POLL_MS = 500;

/** Shows a program's output. It stays scrolled to the end unless the reader scrolls up. */
export function Log({ label, children }: { label: string; children: string }) {
  const pane = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) pane.current?.scrollTo({ top: pane.current.scrollHeight });
  }, [children]);
  return (
    <pre
      ref={pane}
      className="log"
      role="log"
      aria-label={label}
      aria-live="off"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      <Text>{children.replace(ANSI_ESCAPES, "").replace(/\r\n?/g, "\n")}</Text>
    </pre>
  );
}
