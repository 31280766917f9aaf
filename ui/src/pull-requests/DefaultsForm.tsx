import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Repository } from "../backend";
import { Button, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { useUnsavedGuard } from "../components/unsavedGuard";
import { fromTyped, OptionFields, toTyped, type TypedOptions } from "./OptionFields";

/** Edits the reviewers, labels and draft state that a repository's pull requests start with. */
export function DefaultsForm({ repository }: { repository: Repository }) {
  const saved = toTyped(repository.pull_requests);
  const [edited, setEdited] = useState<TypedOptions>();
  const values = edited ?? saved;
  const unsaved = JSON.stringify(values) !== JSON.stringify(saved);
  useUnsavedGuard(
    `The reviewers and labels of ${repository.name}`,
    unsaved ? `${values.reviewers}\n${values.labels}` : null,
  );
  const save = useMutation({
    mutationFn: () => backend.setPullRequestDefaults(repository.id, fromTyped(values)),
  });
  return (
    <Form
      className="commits"
      onSubmit={() => save.mutate(undefined, { onSuccess: () => setEdited(undefined) })}
    >
      <OptionFields values={values} onChange={setEdited} />
      {unsaved && <ErrorNotice error={save.error} />}
      <div className="buttons">
        <Button type="submit" disabled={!unsaved} busy={save.isPending}>
          Save defaults
        </Button>
      </div>
    </Form>
  );
}
