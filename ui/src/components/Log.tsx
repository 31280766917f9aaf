import { useLayoutEffect, useRef } from "react";
import { Text } from "./Text";

/** Colours and cursor moves, which many programs print whatever they are told. */
// eslint-disable-next-line no-control-regex
const ANSI_ESCAPES = /\u001b\[[0-9;]*[mK]/g;

/** Output is no event in the journal, so it is asked for this often. */
export const LOG_POLL_MS = 500;

/** What a program prints. It follows the end, until the reader scrolls away from it. */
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
