import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";
import { backend, type RepositoryId } from "../backend";
import { Dialog } from "../components/Dialog";
import { Actions, Field, Form, Select, Tick } from "../components/Form";
import { Failed } from "../components/Notice";
import { linesOf } from "../words";

/** In hours. */
const LASTS = [
  ["1", "An hour"],
  ["8", "8 hours"],
  ["24", "A day"],
  ["168", "A week"],
  ["720", "30 days"],
  ["2160", "90 days"],
] as const;

type Props = { id: RepositoryId; agents: string[]; onClose: () => void };

export function GrantDialog({ id, agents, onClose }: Props) {
  const [draft, setDraft] = useState({
    agent: agents[0] ?? "",
    name: "",
    paths: "",
    files: "20",
    lines: "500",
    daily: "10",
  });
  const [hours, setHours] = useState<(typeof LASTS)[number][0]>("168");
  const [replies, setReplies] = useState(false);
  const known = useId();
  const bound = (key: keyof typeof draft) => ({
    value: draft[key],
    onChange: ({ target }: { target: { value: string } }) => setDraft({ ...draft, [key]: target.value }),
  });
  const make = useMutation({
    mutationFn: ({ agent, name, paths, files, lines, daily }: typeof draft) => {
      const limits = {
        agent,
        paths: linesOf(paths),
        files: Number(files),
        lines: Number(lines),
        per_day: Number(daily),
        replies,
      };
      return backend.makeGrant(id, name, limits, Number(hours));
    },
    onSuccess: onClose,
  });
  const limit = (label: string, key: keyof typeof draft) => (
    <Field label={label}>
      <input required type="number" min={1} max={1_000_000} {...bound(key)} />
    </Field>
  );
  return (
    <Dialog title="Let an agent publish here without asking" onClose={onClose}>
      <p className="muted">
        It covers what the agent proposes from now on. Nobody reads those changes before they are pushed, and
        your CI runs them.
      </p>
      <Form onSubmit={() => make.mutate(draft)}>
        <div className="fields">
          <Field label="Agent">
            <input required list={known} {...bound("agent")} />
          </Field>
          <Field label="Name on receipts">
            <input placeholder="Docs fixes" {...bound("name")} />
          </Field>
        </div>
        <datalist id={known}>
          {agents.map((agent) => (
            <option key={agent} value={agent} />
          ))}
        </datalist>
        <Field label="Paths, one pattern on each line. None means any path">
          <textarea rows={3} className="mono" placeholder="docs/**" {...bound("paths")} />
        </Field>
        <div className="fields">
          {limit("Most files", "files")}
          {limit("Most lines", "lines")}
          {limit("Most in a day", "daily")}
          <Field label="Lasts">
            <Select value={hours} options={LASTS} onChange={setHours} />
          </Field>
        </div>
        <Tick label="Post its replies too" checked={replies} onChange={setReplies}>
          unread and from your account, on its own pull requests only
        </Tick>
        <Failed error={make.error} />
        <Actions onCancel={onClose} busy={make.isPending}>
          Make the grant
        </Actions>
      </Form>
    </Dialog>
  );
}
