import { useMutation } from "@tanstack/react-query";
import { backend, type Card, type CaughtUp } from "../backend";
import { Command } from "../components/Command";
import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatCount, shortOid } from "../format";

/** The most file names to list. More would push the command out of view. */
const MAX_LISTED_FILES = 8;

/** Offers to bring the agent's checkout up to date after a merge, and then says what that did. */
export function CatchUpNotice({ card }: { card: Card }) {
  const catchUp = useMutation({ mutationFn: () => backend.catchUp(card.proposal_id) });
  // Check this first, because the card no longer has an offer once the checkout has caught up.
  if (catchUp.data) return <CaughtUpNotice {...catchUp.data} />;
  const refusal = <ErrorNotice error={catchUp.error} tone="warn" lead="The checkout was not caught up." />;
  if (!card.catch_up) return refusal;

  const { checkout, differing, command } = card.catch_up;
  const title = differing.length
    ? `The checkout ${checkout} differs from what was merged, in ${formatCount(differing.length, "file")}.`
    : `The edits in the checkout ${checkout} equal what was merged.`;
  const button = (
    <Button variant="primary" busy={catchUp.isPending} onClick={() => catchUp.mutate()}>
      Catch up
    </Button>
  );
  return (
    <>
      {refusal}
      <Notice tone="info" title={<Text>{title}</Text>} actions={button}>
        <FileNames paths={differing} />
        <p>
          <Text>{`Catching up moves it to ${card.target}, keeps later edits, and saves a way back. Or run:`}</Text>
        </p>
        <Command>{command}</Command>
      </Notice>
    </>
  );
}

function CaughtUpNotice({ checkout, target, head, kept_commits, kept_edits, undo }: CaughtUp) {
  const kept = [
    kept_commits > 0 && formatCount(kept_commits, "local commit"),
    kept_edits.length > 0 && `the edits in ${formatCount(kept_edits.length, "file")}`,
  ].filter(Boolean);
  return (
    <Notice tone="good" title={<Text>{`The checkout ${checkout} has caught up with ${target}.`}</Text>}>
      <p>
        It is at <code>{shortOid(head)}</code>
        {kept.length ? `, and keeps ${kept.join(" and ")}.` : ", with no edits."}{" "}
        <FileNames paths={kept_edits} />
      </p>
      <p>To go back:</p>
      <Command>{undo}</Command>
    </Notice>
  );
}

function FileNames({ paths }: { paths: string[] }) {
  if (!paths.length) return null;
  return (
    <code>
      <Text>
        {paths.slice(0, MAX_LISTED_FILES).join(", ") + (paths.length > MAX_LISTED_FILES ? ", …" : "")}
      </Text>
    </code>
  );
}
