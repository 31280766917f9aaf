import { Group } from "../components/Group";
import type { Draft } from "../repositories/useDraft";

const EXAMPLE = `# For example:
# block = ["deploy/prod/**"]    never pushed
# confirm = ["migrations/**"]   you tick each file first
# target = "exact"              the target may not move at all`;

/** Edits a repository's policy as raw TOML. */
export function PolicyEditor({ draft }: { draft: Draft }) {
  const { toml } = draft.values;
  return (
    <Group
      title="As TOML"
      about="The whole policy, with its checks. When you save, what you changed in the fields is written into this text."
    >
      <textarea
        className="mono"
        aria-label="Policy"
        rows={Math.max(4, toml.split("\n").length + 1)}
        placeholder={EXAMPLE}
        value={toml}
        onChange={(event) => draft.edit({ toml: event.target.value })}
      />
    </Group>
  );
}
