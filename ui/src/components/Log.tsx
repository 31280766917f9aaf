import { useLayoutEffect, useRef, useState } from "react";
import { Button } from "./Form";
import { Text } from "./Text";

/** Matches ANSI colour and erase-line codes, which many programs print even when told not to. */
// eslint-disable-next-line no-control-regex
const ANSI_ESCAPES = /\u001b\[[0-9;]*[mK]/g;

/**
 * How often to poll a running program's output. Output adds no journal event, so nothing else refreshes it.
 */
export const LOG_POLL_MS = 500;

/** Shows the end of a program's output, and all of it on request. It has no scroll bar of its own. */
export function Log({ label, children }: { label: string; children: string }) {
  const [whole, setWhole] = useState(false);
  const [clipped, setClipped] = useState(false);
  const pane = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const { current: log } = pane;
    if (!log?.firstElementChild) return;
    const text = log.firstElementChild;
    const observer = new ResizeObserver(() => setClipped(text.clientHeight > log.clientHeight));
    observer.observe(text);
    observer.observe(log);
    return () => observer.disconnect();
  }, []);
  return (
    <div className="log-frame">
      {(clipped || whole) && (
        <Button variant="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? "Show only the end" : "Show earlier lines"}
        </Button>
      )}
      <pre ref={pane} className="log" role="log" aria-label={label} aria-live="off" data-whole={whole}>
        <samp>
          <Text>{children.replace(ANSI_ESCAPES, "").replace(/\r\n?/g, "\n")}</Text>
        </samp>
      </pre>
    </div>
  );
}
