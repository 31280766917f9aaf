import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type GrantLimits, type GrantUse, type RepositoryId } from "../backend";
import { Age } from "../components/Age";
import { Button } from "../components/Form";
import { Failed, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import type { Go } from "../place";
import { useGrants } from "../queries";
import { count } from "../words";
import { GrantDialog } from "./GrantDialog";

type Props = { id: RepositoryId; agents: string[]; go: Go };

export function RepositoryGrants({ id, agents, go }: Props) {
  const { data, error } = useGrants();
  const [making, setMaking] = useState(false);
  const pause = useMutation({ mutationFn: backend.pauseGrants });
  const grants = data?.grants.filter((grant) => grant.repository_id === id) ?? [];
  const anyLive = grants.some(({ live }) => live);
  return (
    <div className="rules">
      <p className="muted">
        A grant skips your click and nothing else. It never covers a card that has a finding to confirm.
      </p>
      {data?.paused && anyLive && <Notice tone="warn" title="All grants are paused." />}
      {grants.length > 0 && (
        <ul aria-label="Grants">
          {grants.map((grant) => (
            <GrantRow key={grant.id} grant={grant} go={go} />
          ))}
        </ul>
      )}
      <Failed error={error ?? pause.error} />
      <div className="check-actions">
        <Button look="link" onClick={() => setMaking(true)}>
          Make a grant…
        </Button>
        {anyLive && (
          <Button look="link" onClick={() => pause.mutate(!data?.paused)}>
            {data?.paused ? "Resume all grants" : "Pause all grants"}
          </Button>
        )}
      </div>
      {making && <GrantDialog id={id} agents={agents} onClose={() => setMaking(false)} />}
    </div>
  );
}

function limitsInWords({ agent, paths, files, lines, per_day, replies }: GrantLimits) {
  const place = paths.length ? paths.join(", ") : "any path";
  const size = `${count(files, "file")} and ${count(lines, "line")}`;
  return `${agent}, in ${place}, up to ${size}, ${per_day} a day${replies ? ", with replies" : ""}`;
}

function GrantRow({ grant, go }: { grant: GrantUse; go: Go }) {
  const { id, name, scope, live, revoked, expires_at, published } = grant;
  const revoke = useMutation({ mutationFn: () => backend.revokeGrant(id) });
  const until = new Date(expires_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  return (
    <li>
      <div className="rule-row">
        <div>
          <p className="rule-name">
            <strong>
              <Text>{name}</Text>
            </strong>
            <span className={`pill ${live ? "good" : "warn"}`}>
              {live ? `Until ${until}` : revoked ? "Revoked" : "Expired"}
            </span>
          </p>
          <p className="muted">
            {scope.kind === "standing" ? (
              <Text>{limitsInWords(scope.limits)}</Text>
            ) : (
              <Button look="link" onClick={() => go({ page: "card", id: scope.proposal_id })}>
                Show its card
              </Button>
            )}
          </p>
        </div>
        {live && (
          <Button look="link" aria-label={`Revoke ${name}`} onClick={() => revoke.mutate()}>
            Revoke
          </Button>
        )}
      </div>
      <Failed error={revoke.error} />
      {published.length > 0 && (
        <details>
          <summary>{count(published.length, "publication")}</summary>
          {published.map(({ proposal_id, title, at }) => (
            <p key={proposal_id} className="muted">
              <Button look="link" onClick={() => go({ page: "card", id: proposal_id })}>
                <Text>{title}</Text>
              </Button>{" "}
              <Age time={at} suffix=" ago" />
            </p>
          ))}
        </details>
      )}
    </li>
  );
}
