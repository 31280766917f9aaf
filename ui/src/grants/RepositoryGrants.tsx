import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type GrantLimits, type GrantUse, type RepositoryId } from "../backend";
import { Age } from "../components/Age";
import { Button } from "../components/Form";
import { Group } from "../components/Group";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { useGrants } from "../queries";
import type { Navigate } from "../route";
import { GrantDialog } from "./GrantDialog";

type Props = { id: RepositoryId; agents: string[]; navigate: Navigate };

/** Lists a repository's grants, with buttons to make, revoke and pause them. */
export function RepositoryGrants({ id, agents, navigate }: Props) {
  const { data, error } = useGrants();
  const [creating, setCreating] = useState(false);
  const pause = useMutation({ mutationFn: backend.pauseGrants });
  const grants = data?.grants.filter((grant) => grant.repository_id === id) ?? [];
  const anyLive = grants.some(({ live }) => live);
  return (
    <Group
      title="Grants"
      about="A grant lets an agent push without your click. Checks still run, and a finding to confirm still waits for you. Making or revoking one takes effect at once."
    >
      <div className="rules">
        {data?.paused && anyLive && <Notice tone="warn" title="All grants are paused." />}
        {grants.length > 0 && (
          <ul aria-label="Grants">
            {grants.map((grant) => (
              <GrantRow key={grant.id} grant={grant} navigate={navigate} />
            ))}
          </ul>
        )}
        <ErrorNotice error={error ?? pause.error} />
        <div className="group-actions">
          <Button onClick={() => setCreating(true)}>Make a grant…</Button>
          {anyLive && (
            <Button variant="link" onClick={() => pause.mutate(!data?.paused)}>
              {data?.paused ? "Resume all grants" : "Pause all grants"}
            </Button>
          )}
        </div>
        {creating && <GrantDialog id={id} agents={agents} onClose={() => setCreating(false)} />}
      </div>
    </Group>
  );
}

function describeLimits({ agent, paths, files, lines, per_day, replies, targets }: GrantLimits) {
  const where = paths.length ? paths.join(", ") : "any path";
  const into = targets.length ? targets.join(" or ") : "the default target";
  const size = `${formatCount(files, "file")} and ${formatCount(lines, "line")}`;
  return `${agent}, in ${where}, up to ${size}, ${per_day} a day${replies ? ", with replies" : ""}, into ${into}`;
}

function grantStatusLabel({ live, revoked, expires_at }: GrantUse): string {
  if (!live) return revoked ? "Revoked" : "Expired";
  const until = new Date(expires_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  return `Until ${until}`;
}

function GrantRow({ grant, navigate }: { grant: GrantUse; navigate: Navigate }) {
  const { id, name, scope, live, published } = grant;
  const revoke = useMutation({ mutationFn: () => backend.revokeGrant(id) });
  return (
    <li>
      <div className="rule-row">
        <div>
          <p className="rule-name">
            <strong>
              <Text>{name}</Text>
            </strong>
            <span className={`pill ${live ? "good" : "warn"}`}>{grantStatusLabel(grant)}</span>
          </p>
          <p className="muted">
            {scope.kind === "standing" ? (
              <Text>{describeLimits(scope.limits)}</Text>
            ) : (
              <Button variant="link" onClick={() => navigate({ page: "card", id: scope.proposal_id })}>
                Show its card
              </Button>
            )}
          </p>
        </div>
        {live && (
          <Button variant="link" aria-label={`Revoke ${name}`} onClick={() => revoke.mutate()}>
            Revoke
          </Button>
        )}
      </div>
      <ErrorNotice error={revoke.error} />
      {published.length > 0 && (
        <details>
          <summary>{formatCount(published.length, "publication")}</summary>
          {published.map(({ proposal_id, title, at }) => (
            <p key={proposal_id} className="muted">
              <Button variant="link" onClick={() => navigate({ page: "card", id: proposal_id })}>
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
