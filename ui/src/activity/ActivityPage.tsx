import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type ActivityRow } from "../backend";
import { Actor } from "../components/Actor";
import { Button, Checkbox, Select } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import { actorName } from "../format";
import { useRepositories } from "../queries";
import type { Navigate } from "../route";

/** The value of a filter that matches everything. */
const ANY = "";

/** What has happened, newest first, with filters and an export. */
export function ActivityPage({ navigate }: { navigate: Navigate }) {
  const [repository, setRepository] = useState(ANY);
  const [actor, setActor] = useState(ANY);
  const [everyStep, setEveryStep] = useState(false);
  const linked = useRepositories().data ?? [];
  const filter = { repository_id: repository || null, actor: actor || null, before_seq: null };
  const exportEvents = useMutation({ mutationFn: () => backend.exportActivity(filter) });
  const pages = useInfiniteQuery({
    queryKey: ["activity", repository, actor, everyStep],
    queryFn: ({ pageParam }) => backend.activity({ ...filter, before_seq: pageParam }, everyStep),
    initialPageParam: null as number | null,
    getNextPageParam: (page) => page.older,
  });
  const rows = pages.data?.pages.flatMap((page) => page.rows) ?? [];
  const days = new Map<string, ActivityRow[]>();
  for (const row of rows) {
    const day = formatDay(row.at);
    days.set(day, [...(days.get(day) ?? []), row]);
  }
  const names = new Map(linked.map(({ repository }) => [repository.id, repository.name]));
  const agents = linked.flatMap(({ agents }) => agents.map(({ agent }) => `agent:${agent}`));
  const actors = new Set(["owner", "countersign", ...agents, ...rows.map((row) => row.actor)]);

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
        <Button disabled={!rows.length} busy={exportEvents.isPending} onClick={() => exportEvents.mutate()}>
          Export…
        </Button>
      </header>
      <Checkbox label="Show every step" checked={everyStep} onChange={setEveryStep}>
        Checks that passed, approvals and other details. An export always has them.
      </Checkbox>
      <ErrorNotice error={pages.error ?? exportEvents.error} />
      {exportEvents.data && (
        <Notice tone="good" title={<Text>{`Exported as JSON Lines to ${exportEvents.data}`}</Text>} />
      )}
      {pages.isSuccess && !rows.length && !pages.hasNextPage && (
        <p className="muted">Nothing has happened here yet.</p>
      )}
      {[...days].map(([day, rowsOfDay]) => (
        <section key={day} aria-label={day}>
          <h2>{day}</h2>
          <ol className="box events">
            {rowsOfDay.map((row) => (
              <Row key={row.seq} row={row} navigate={navigate} />
            ))}
          </ol>
        </section>
      ))}
      {pages.hasNextPage && (
        <Button busy={pages.isFetchingNextPage} onClick={() => void pages.fetchNextPage()}>
          Show older
        </Button>
      )}
    </Page>
  );
}

function formatDay(time: string) {
  const date = new Date(time);
  if (date.toDateString() === new Date().toDateString()) return "Today";
  return date.toLocaleDateString("en", { dateStyle: "full" });
}

function Row({ row, navigate }: { row: ActivityRow; navigate: Navigate }) {
  const { at, actor, summary, title, repository, place, failed } = row;
  const heading = <Text>{title ?? summary}</Text>;
  return (
    <li>
      <time dateTime={at} title={new Date(at).toLocaleString()}>
        {new Date(at).toLocaleTimeString("en", { timeStyle: "short", hourCycle: "h23" })}
      </time>
      <div>
        {place ? (
          <button className="event-title" onClick={() => navigate(place)}>
            {heading}
          </button>
        ) : (
          <span className="event-title">{heading}</span>
        )}
        {failed && <span className="pill bad">problem</span>}
        {title && (
          <p className="muted">
            <Text>{summary}</Text>
          </p>
        )}
      </div>
      <Actor actor={actor} />
      <span className="muted cut">
        <Text>{repository ?? ""}</Text>
      </span>
    </li>
  );
}
