import type { PullRequestOptions } from "../backend";
import { Checkbox, Field } from "../components/Form";

/** Reviewers, labels and the draft state as they are typed. */
export type TypedOptions = { reviewers: string; labels: string; draft: boolean };

export const toTyped = ({ reviewers, labels, draft }: PullRequestOptions): TypedOptions => ({
  reviewers: reviewers.join(", "),
  labels: labels.join(", "),
  draft,
});

export const fromTyped = ({ reviewers, labels, draft }: TypedOptions): PullRequestOptions => ({
  reviewers: reviewers.split(/[\s,]+/),
  labels: labels.split(","),
  draft,
});

type Props = { values: TypedOptions; onChange: (values: TypedOptions) => void };

export function OptionFields({ values, onChange }: Props) {
  return (
    <>
      <div className="fields">
        <Field label="Reviewers">
          <input
            placeholder="such as ana, acme/payments"
            value={values.reviewers}
            onChange={({ target }) => onChange({ ...values, reviewers: target.value })}
          />
        </Field>
        <Field label="Labels">
          <input
            placeholder="such as bug, needs review"
            value={values.labels}
            onChange={({ target }) => onChange({ ...values, labels: target.value })}
          />
        </Field>
      </div>
      <Checkbox
        label="Open as a draft"
        checked={values.draft}
        onChange={(draft) => onChange({ ...values, draft })}
      >
        Otherwise it is ready for review at once.
      </Checkbox>
    </>
  );
}
