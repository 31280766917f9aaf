import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { ACCESS_OPTIONS } from "../agents/AccessRows";
import { backend, type Access, type LinkedRepository, type Workspace } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Field, Form, Select } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { useRepositories, useRunners, useWorkspaces } from "../queries";
import { RepositoryPicker } from "./RepositoryPicker";

/** Lists and edits the workspaces, which are the groups of repositories that tasks work across. */
export function Workspaces() {
  const workspaces = useWorkspaces();
  const [editing, setEditing] = useState<Workspace | null>(null);
  return (
    <>
      <h2>Workspaces</h2>
      <ErrorNotice error={workspaces.error} />
      {workspaces.data?.map((workspace) => (
        <WorkspaceBox key={workspace.name} workspace={workspace} onEdit={() => setEditing(workspace)} />
      ))}
      <div className="box box-row">
        <span className="muted">
          A workspace is a group of linked repositories, each with its own target.
        </span>
        <Button onClick={() => setEditing({ name: "", repositories: [] })}>Add a workspace…</Button>
      </div>
      {editing && <WorkspaceDialog workspace={editing} onClose={() => setEditing(null)} />}
    </>
  );
}

function WorkspaceBox({ workspace, onEdit }: { workspace: Workspace; onEdit: () => void }) {
  const { name, repositories } = workspace;
  const linked = (useRepositories().data ?? []).filter(({ repository }) =>
    repositories.includes(repository.id),
  );
  const readiness = useMutation({ mutationFn: () => backend.readiness(name) });
  const remove = useMutation({ mutationFn: () => backend.removeWorkspace(name) });
  const unready = readiness.data?.filter(({ problem }) => problem) ?? [];
  return (
    <section className="box" aria-label={name}>
      <div className="box-row">
        <h3>
          <Text>{name}</Text>
        </h3>
        <Button busy={readiness.isPending} onClick={() => readiness.mutate()}>
          Check readiness
        </Button>
        <Button onClick={onEdit}>Edit…</Button>
        <Button onClick={() => remove.mutate()}>Remove</Button>
      </div>
      <dl className="particulars">
        <dt>Repositories</dt>
        <dd>
          <Text>
            {linked.map(({ repository }) => `${repository.name} (${repository.target})`).join(", ")}
          </Text>
          <ErrorNotice error={readiness.error ?? remove.error} />
        </dd>
        {readiness.data && (
          <>
            <dt>Readiness</dt>
            <dd className="agents">
              <span role="status">
                {readiness.data.length - unready.length} of{" "}
                {formatCount(readiness.data.length, "repository", "repositories")} ready
              </span>
              {unready.map(({ repository_id, name, problem }) => (
                <ErrorNotice key={repository_id} tone="warn" lead={`${name}:`} error={problem} />
              ))}
            </dd>
          </>
        )}
        <dt>Access</dt>
        <dd>
          <WorkspaceAccess name={name} linked={linked} />
        </dd>
      </dl>
    </section>
  );
}

/**
 * Shows and sets each agent's access for all of a workspace's repositories at once. Access is stored only
 * per repository.
 */
function WorkspaceAccess({ name, linked }: { name: string; linked: LinkedRepository[] }) {
  const runners = useRunners().data?.runners ?? [];
  const agents = new Set([...runners, ...linked.flatMap(({ agents }) => agents)].map(({ agent }) => agent));
  const saveAccess = useMutation({
    mutationFn: (row: { agent: string; access: Access }) =>
      backend.setWorkspaceAccess(name, row.agent, row.access),
  });
  if (!agents.size) return <span className="muted">No agent is known yet.</span>;
  return (
    <div className="agents">
      {[...agents].map((agent) => {
        const levels = new Set(linked.map(({ agents }) => agents.find((row) => row.agent === agent)?.access));
        const commonAccess = levels.size === 1 ? [...levels][0] : undefined;
        const placeholder = ["", levels.size > 1 ? "Differs by repository" : "Not set"] as const;
        return (
          <div key={agent} className="agent">
            <span className="cut">
              <Text>{agent}</Text>
            </span>
            <Select<Access | "">
              label={`Access of ${agent}`}
              value={commonAccess ?? ""}
              options={commonAccess ? ACCESS_OPTIONS : [placeholder, ...ACCESS_OPTIONS]}
              onChange={(access) => access && saveAccess.mutate({ agent, access })}
            />
          </div>
        );
      })}
      <ErrorNotice error={saveAccess.error} />
    </div>
  );
}

function WorkspaceDialog({ workspace, onClose }: { workspace: Workspace; onClose: () => void }) {
  const [name, setName] = useState(workspace.name);
  const [selected, setSelected] = useState(workspace.repositories);
  const taken = useWorkspaces().data?.some((other) => other.name.toLowerCase() === name.trim().toLowerCase());
  const nameConflict = !workspace.name && taken;
  const save = useMutation({ mutationFn: () => backend.setWorkspace(name, selected), onSuccess: onClose });
  return (
    <Dialog
      title={workspace.name ? `Edit the workspace ${workspace.name}` : "Add a workspace"}
      onClose={onClose}
    >
      <Form onSubmit={() => save.mutate()}>
        <Field label="Name">
          <input
            required
            readOnly={!!workspace.name}
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
        {nameConflict && <p className="obstacle">Another workspace has this name.</p>}
        <RepositoryPicker selected={selected} onChange={setSelected} />
        <p className="muted">A task keeps the repositories that it began with.</p>
        <ErrorNotice error={save.error} />
        <DialogActions onCancel={onClose} busy={save.isPending} disabled={!selected.length || nameConflict}>
          Save workspace
        </DialogActions>
      </Form>
    </Dialog>
  );
}
