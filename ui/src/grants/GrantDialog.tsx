import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";
import { backend, type RepositoryId } from "../backend";
import { Dialog } from "../components/Dialog";
import { Checkbox, DialogActions, Field, Form, Select } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { nonEmptyLines } from "../format";

/** The choices for how long a grant lasts. The values are hours. */
const DURATIONS = [
  ["1", "An hour"],
  ["8", "8 hours"],
  ["24", "A day"],
  ["168", "A week"],
  ["720", "30 days"],
  ["2160", "90 days"],
] as const;

type Props = { id: RepositoryId; agents: string[]; onClose: () => void };

/** The dialog for making a grant, which lets one agent publish within limits and without approval. */
export function GrantDialog({ id, agents, onClose }: Props) {
  const [values, setValues] = useState({
    agent: agents[0] ?? "",
    name: "",
    paths: "",
    targets: "",
    files: "20",
    lines: "500",
    daily: "10",
  });
  const [hours, setHours] = useState<(typeof DURATIONS)[number][0]>("168");
  const [replies, setReplies] = useState(false);
  const agentListId = useId();
  const bindField = (key: keyof typeof values) => ({
    value: values[key],
    onChange: ({ target }: { target: { value: string } }) => setValues({ ...values, [key]: target.value }),
  });
  const create = useMutation({
    mutationFn: ({ agent, name, paths, targets, files, lines, daily }: typeof values) => {
      const limits = {
        agent,
        paths: nonEmptyLines(paths),
        files: Number(files),
        lines: Number(lines),
        per_day: Number(daily),
        replies,
        targets: targets.split(/[\s,]+/).filter(Boolean),
      };
      return backend.makeGrant(id, name, limits, Number(hours));
    },
    onSuccess: onClose,
  });
  const limitField = (label: string, key: keyof typeof values) => (
    <Field label={label}>
      <input required type="number" min={1} max={1_000_000} {...bindField(key)} />
    </Field>
  );
  return (
    <Dialog title="Let an agent push without asking" onClose={onClose}>
      <p className="muted">
        It covers what the agent proposes from now on. Nobody reads those changes before they are pushed, and
        your CI runs them.
      </p>
      <Form onSubmit={() => create.mutate(values)}>
        <div className="fields">
          <Field label="Agent">
            <input required list={agentListId} {...bindField("agent")} />
          </Field>
          <Field label="Name on receipts">
            <input placeholder="Docs fixes" {...bindField("name")} />
          </Field>
        </div>
        <datalist id={agentListId}>
          {agents.map((agent) => (
            <option key={agent} value={agent} />
          ))}
        </datalist>
        <Field label="Paths, one pattern on each line. Leave it empty for any path">
          <textarea rows={3} className="mono" placeholder="docs/**" {...bindField("paths")} />
        </Field>
        <Field label="Target branches, with spaces between. Leave it empty for the default one">
          <input className="mono" placeholder="main release-1" {...bindField("targets")} />
        </Field>
        <div className="fields">
          {limitField("Most files", "files")}
          {limitField("Most lines", "lines")}
          {limitField("Pushes a day", "daily")}
          <Field label="Lasts">
            <Select value={hours} options={DURATIONS} onChange={setHours} />
          </Field>
        </div>
        <Checkbox label="Post its replies too" checked={replies} onChange={setReplies}>
          They go out unread, from your account, on its own pull requests only.
        </Checkbox>
        <ErrorNotice error={create.error} />
        <DialogActions onCancel={onClose} busy={create.isPending}>
          Make the grant
        </DialogActions>
      </Form>
    </Dialog>
  );
}
