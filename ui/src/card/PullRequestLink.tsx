import type { Card } from "../backend";
import { WebLink } from "../components/WebLink";

export function PullRequestLink({ card: { pull_request } }: { card: Card }) {
  if (!pull_request) return null;
  return (
    <WebLink url={pull_request.url}>
      {pull_request.draft ? "Draft pull request" : "Pull request"} #{pull_request.number}
    </WebLink>
  );
}
