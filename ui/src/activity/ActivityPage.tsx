import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Event } from "../backend";
import { Actor } from "../components/Actor";
import { Age } from "../components/Age";
import { Button, Select } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import { actorName } from "../format";
import { useRepositories } from "../queries";
import type { Navigate } from "../route";

const PAGE_SIZE = 100;
/** The value of a filter that matches everything. */
const ANY = "";

/** The journal's events, newest first, with filters and an export. */
export function ActivityPage({ navigate }: { navigate: Navigate }) {
  const [repository, setRepository] = useState(ANY);
  const [actor, setActor] = useState(ANY);
  const linked = useRepositories().data ?? [];
  const filter = { repository_id: repository || null, actor: actor || null, before_seq: null };
  const exportEvents = useMutation({ mutationFn: () => backend.exportActivity(filter) });
  const pages = useInfiniteQuery({
    queryKey: ["activity", repository, actor],
    queryFn: ({ pageParam }) => backend.activity({ ...filter, before_seq: pageParam }, PAGE_SIZE),
    initialPageParam: null as number | null,
    getNextPageParam: (page) => page[PAGE_SIZE - 1]?.seq,
  });
  const events = pages.data?.pages.flat() ?? [];
  const names = new Map(linked.map(({ repository }) => [repository.id, repository.name]));
  const agents = linked.flatMap(({ agents }) => agents.map(({ agent }) => `agent:${agent}`));
  const actors = new Set(["owner", "countersign", ...agents, ...events.map((event) => event.actor)]);

  return (
    <Page>
      <header>
        <h1>Activity</h1>
        <Select
          label="Repository"
          value={repository}
          options={[[ANY, "All repositories"], ...names]}
          onChange={setRepository}
        />
        <Select
          label="Who"
          value={actor}
          options={[[ANY, "Everyone"], ...[...actors].map((each) => [each, actorName(each)] as const)]}
          onChange={setActor}
        />
        <Button disabled={!events.length} busy={exportEvents.isPending} onClick={() => exportEvents.mutate()}>
          Export…
        </Button>
      </header>
      <ErrorNotice error={pages.error ?? exportEvents.error} />
      {exportEvents.data && (
        <Notice tone="good" title={<Text>{`Exported as JSON Lines to ${exportEvents.data}`}</Text>} />
      )}
      {pages.isSuccess && !events.length && <p className="muted">Nothing has happened here yet.</p>}
      <ol className="events" aria-label="Events">
        {events.map((event) => (
          <EventRow
            key={event.seq}
            event={event}
            repository={names.get(event.repository_id ?? ANY)}
            navigate={navigate}
          />
        ))}
      </ol>
      {pages.hasNextPage && (
        <Button busy={pages.isFetchingNextPage} onClick={() => void pages.fetchNextPage()}>
          Show older
        </Button>
      )}
    </Page>
  );
}

type EventRowProps = { event: Event; repository?: string; navigate: Navigate };

function EventRow({ event, repository = "", navigate }: EventRowProps) {
  const id = event.proposal_id;
  return (
    <li>
      <Age time={event.at} suffix=" ago" />
      <Actor actor={event.actor} />
      <span>
        <Text>{event.summary}</Text>
      </span>
      <span className="muted cut">
        <Text>{repository}</Text>
      </span>
      {id && (
        <button className="link" onClick={() => navigate({ page: "card", id })}>
          Card
        </button>
      )}
    </li>
  );
}
