import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { useShortcut } from "../keys/useShortcut";
import { SECTIONS } from "./sections";
import type { Draft } from "./useDraft";

/** The one place where a repository's settings are saved. It shows once there is something to save. */
export function SaveBar({ draft }: { draft: Draft }) {
  const { sections, saving } = draft;
  const unsaved = sections.length > 0;
  useShortcut(
    {
      keys: "Mod+S",
      label: "Save changes",
      group: "Window",
      whileTyping: true,
      enabled: unsaved && !saving.isPending,
    },
    draft.save,
  );
  if (!unsaved && !saving.isSuccess && !saving.isPending) return null;
  return (
    <footer className="save-bar">
      {unsaved && <ErrorNotice error={saving.error} />}
      {draft.isTomlStale && (
        <Notice
          tone="warn"
          title="The policy has changed since you began to edit its text. Saving undoes that change."
        />
      )}
      <div className="buttons">
        <span role="status">
          {unsaved
            ? `Unsaved changes in ${sections.map((section) => SECTIONS[section]).join(", ")}`
            : saving.isSuccess && "Saved. It applies to waiting cards too."}
        </span>
        <Button disabled={!unsaved || saving.isPending} onClick={draft.discard}>
          Discard
        </Button>
        <Button variant="primary" disabled={!unsaved} busy={saving.isPending} onClick={draft.save}>
          Save changes
        </Button>
      </div>
    </footer>
  );
}
