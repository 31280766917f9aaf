import type { Alert } from "../backend";
import { LinkOffer } from "../repositories/LinkOffer";
import { routeKey, type Navigate, type Route } from "../route";
import { Entry } from "./Entry";

type Props = { alert: Alert; route: Route; navigate: Navigate; onLink: (path: string) => void };

/** An item of the inbox that is not a card. */
export function AlertItem({ alert, route, navigate, onLink }: Props) {
  const leadingTo = (page: Route) => ({
    current: routeKey(page) === routeKey(route),
    onOpen: () => navigate({ ...page, fromInbox: true }),
  });
  switch (alert.kind) {
    case "link_request":
      return <LinkOffer path={alert.path} agent={alert.agent} onLink={onLink} />;
    case "trouble":
      return (
        <Entry
          title={`Background work in ${alert.repository} is failing`}
          facts={[alert.error.message]}
          status={{ label: "problem", tone: "bad" }}
          {...leadingTo({ page: "repository", id: alert.repository_id })}
        />
      );
    case "paused_task":
      return (
        <Entry
          title={alert.title}
          facts={[`Task in ${alert.workspace}`]}
          status={{ label: "paused", tone: "warn" }}
          {...leadingTo({ page: "task", id: alert.task_id })}
        />
      );
    case "failed_run":
      return (
        <Entry
          title={alert.title}
          facts={[alert.repository, alert.agent]}
          status={{ label: "run failed", tone: "bad" }}
          dismisses={alert.change_set_id}
          {...leadingTo({ page: "agents" })}
        />
      );
  }
}
