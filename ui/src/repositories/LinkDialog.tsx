import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import {
  backend,
  type LinkOutcome,
  type RemoteSuggestion,
  type Repository,
  type Suggestion,
} from "../backend";
import { ChecksDialog } from "../checks/ChecksDialog";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Field, Form, Select } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { SAVES_NO_INPUT, useRepository } from "../queries";
import { DestinationForm } from "./DestinationForm";
import { LinkReport } from "./LinkReport";
import { LocalCloneForm } from "./LocalCloneForm";

/** The dialog for linking a clone: pick its folder, confirm the destination, then choose checks. */
export function LinkDialog({ path, onClose }: { path: string; onClose: () => void }) {
  const [typedPath, setTypedPath] = useState(path);
  const [inspectedPath, setInspectedPath] = useState(path);
  const inspection = useQuery({
    queryKey: ["inspect", inspectedPath],
    queryFn: () => backend.inspect(inspectedPath),
    enabled: inspectedPath !== "",
    staleTime: "static",
    gcTime: 0,
  });
  const inspect = (folder: string) => {
    setTypedPath(folder);
    setInspectedPath(folder);
    if (folder === inspectedPath) void inspection.refetch();
  };
  const browse = useMutation({
    mutationFn: backend.pickFolder,
    meta: SAVES_NO_INPUT,
    onSuccess: (folder) => folder && inspect(folder),
  });
  const suggestion = typedPath === inspectedPath && !inspection.isError ? inspection.data : undefined;

  const current = useRepository(suggestion?.linked ?? null);

  const [linked, setLinked] = useState<Repository>();
  // Errors are ignored here: the link has succeeded, and the repository's page has the same form.
  const offerChecks = async (repository: Repository) => {
    const trials = await backend.checkTrials(repository.id).catch(() => []);
    if (trials.length > 0 && trials.every(({ suggested }) => suggested)) setLinked(repository);
    else onClose();
  };

  const [report, setReport] = useState<LinkOutcome>();
  const onLinked = async (outcome: LinkOutcome) => {
    if (outcome.lost || outcome.policy_from.length > 0) setReport(outcome);
    else await offerChecks(outcome.repository);
  };

  if (report) return <LinkReport outcome={report} onClose={onClose} />;
  if (linked)
    return (
      <ChecksDialog repository={linked} title="Linked. Which checks must a change pass?" onClose={onClose} />
    );
  return (
    <Dialog title={current ? `Change the link of ${current.name}` : "Link a repository"} onClose={onClose}>
      <Form onSubmit={() => inspect(typedPath.trim())}>
        <div className="fields">
          <Field label="Folder of the clone">
            <input
              required
              placeholder="~/code/shop"
              value={typedPath}
              onChange={(event) => setTypedPath(event.target.value)}
            />
          </Field>
          <Button disabled={browse.isPending} onClick={() => browse.mutate()}>
            Browse…
          </Button>
        </div>
        <ErrorNotice error={inspection.error ?? browse.error} />
        {!suggestion && (
          <DialogActions onCancel={onClose} busy={inspection.isFetching}>
            Continue
          </DialogActions>
        )}
      </Form>
      {suggestion && (
        <RemotePicker key={suggestion.path} suggestion={suggestion} onLinked={onLinked} onClose={onClose} />
      )}
    </Dialog>
  );
}

type RemotePickerProps = {
  suggestion: Suggestion;
  onLinked: (outcome: LinkOutcome) => unknown;
  onClose: () => void;
};

function RemotePicker({ suggestion, ...callbacks }: RemotePickerProps) {
  const { path, remotes, linked, own_target } = suggestion;
  const current = useRepository(linked);
  const [name, setName] = useState<string>();
  const remote = remotes.find((each) => each.name === name) ?? remotes[0];
  const alreadyLinked = current && <AlreadyLinked repository={current} path={path} />;
  if (!remote) {
    return (
      <>
        {alreadyLinked}
        <LocalCloneForm path={path} suggestedTarget={current?.target ?? own_target} {...callbacks} />
      </>
    );
  }
  return (
    <>
      {alreadyLinked}
      <Field label="Remote">
        <Select
          value={remote.name}
          options={remotes.map((each) => [each.name, `${each.name} — ${each.url}`] as const)}
          onChange={setName}
        />
      </Field>
      <DestinationForm
        key={remote.name}
        path={path}
        remote={current ? withCurrentLink(remote, current) : remote}
        currentTemplate={current?.branch_template ?? ""}
        forked={
          current?.destination.kind === "provider"
            ? current.destination.upstream !== null
            : remote.upstream !== null
        }
        {...callbacks}
      />
    </>
  );
}

function AlreadyLinked({ repository, path }: { repository: Repository; path: string }) {
  const title =
    repository.path === path
      ? "This clone is linked already."
      : `This is ${repository.name}, which was linked in ${repository.path}.`;
  return (
    <Notice tone="info" title={<Text>{title}</Text>}>
      <p>
        It keeps its policy, cards and branches. Another destination withdraws the cards that wait. Another
        default target ends nothing.
      </p>
    </Notice>
  );
}

/**
 * Overlays the existing link on a remote's suggested values, because the owner's earlier choices take
 * priority.
 */
function withCurrentLink(remote: RemoteSuggestion, linked: Repository): RemoteSuggestion {
  const { destination, target } = linked;
  const sameRepository =
    destination.kind === "provider" &&
    destination.account.url === remote.provider_url &&
    destination.repository.path.toLowerCase() === remote.repository?.toLowerCase();
  if (remote.url !== linked.remote?.url && !sameRepository) return { ...remote, target };
  if (destination.kind !== "provider") return { ...remote, target, provider: "git" };
  const { account, repository, upstream } = destination;
  return {
    ...remote,
    target,
    account,
    provider: account.provider,
    provider_url: account.url,
    repository: repository.path,
    upstream: upstream?.path ?? remote.upstream,
  };
}
