import type { Review, ReviewFinding } from "../backend";
import { Notice } from "../components/Notice";
import { Text } from "../components/Text";

function reviewFindingLocation({ repository, path, line }: ReviewFinding): string {
  const file = [repository, path].filter(Boolean).join("/");
  return [file, line].filter(Boolean).join(":");
}

type Props = {
  review: Review;
  /** The checkpoint on screen. A review of any other checkpoint does not count. */
  checkpoint: string;
  /** Whether the owner has rejected the work or sent it back since the review. */
  overruled?: boolean;
};

/** Shows the reviewing agent's verdict and findings. */
export function ReviewNotice({ review, checkpoint, overruled = false }: Props) {
  const approved = review.verdict === "approve";
  const current = review.checkpoint === checkpoint;
  const verb = approved ? "approved" : "requested changes to";
  const subject = current ? "this work" : "an earlier version of this work";
  const verdictTone = approved ? "good" : "warn";
  return (
    <Notice
      tone={current && !overruled ? verdictTone : "info"}
      title={<Text>{`${review.agent} ${verb} ${subject}.`}</Text>}
    >
      {review.findings.length > 0 && (
        <ul className="review-findings" aria-label="The reviewer's findings">
          {review.findings.map((finding, index) => (
            <li key={index}>
              <code>
                <Text>{reviewFindingLocation(finding)}</Text>
              </code>{" "}
              <Text>{finding.text}</Text>
            </li>
          ))}
        </ul>
      )}
    </Notice>
  );
}
