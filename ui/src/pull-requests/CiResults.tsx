import { Check, CircleHelp, Clock, Minus, X } from "lucide-react";
import type { Ci, CiState } from "../backend";
import { Log } from "../components/Log";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { WebLink } from "../components/WebLink";
import { shortOid } from "../format";

const CI_STYLES = {
  failed: { Icon: X, tone: "bad", label: "CI failed" },
  unknown: { Icon: CircleHelp, tone: "warn", label: "CI unknown" },
  running: { Icon: Clock, tone: "info", label: "CI running" },
  passed: { Icon: Check, tone: "good", label: "CI passed" },
  skipped: { Icon: Minus, tone: "", label: "CI skipped" },
  none: { Icon: Minus, tone: "", label: "No CI results" },
} as const;

export const ciStateLabel = (state: CiState) => CI_STYLES[state].label;

export function CiIcon({ state }: { state: CiState }) {
  const { Icon, tone } = CI_STYLES[state];
  return <Icon className={`check-mark ${tone}`} strokeWidth={2.5} />;
}

/** Lists the provider's CI results for the published commit. */
export function CiResults({ ci: { commit_oid, results, unread: fetchError } }: { ci: Ci }) {
  return (
    <>
      <ErrorNotice error={fetchError} tone="warn" lead="Not all results could be read." />
      <p className="muted">
        {results.length || fetchError ? "For" : "CI has reported nothing for"} the pushed commit{" "}
        <code>{shortOid(commit_oid)}</code>
      </p>
      {results.length > 0 && (
        <ul className="ci-results" aria-label="CI results">
          {results.map(({ name, state, url, log }, index) => (
            <li key={index}>
              <CiIcon state={state} />
              <span className="cut">
                <Text>{name}</Text>
              </span>
              <span className="muted">{state}</span>
              {url && <WebLink url={url}>Details</WebLink>}
              {log && <Log label="The end of its log">{log}</Log>}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
