import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import { useRepositories } from "../queries";
import type { Navigate } from "../route";
import { RunnerList } from "../runs/RunnerList";
import { AccessRows } from "./AccessRows";
import { ClientList } from "./ClientList";
import { Doctor } from "./Doctor";
import { SocketList } from "./SocketList";

/**
 * The page for connecting agents, setting their access, configuring unattended runs and checking the
 * set-up.
 */
export function AgentsPage({ navigate }: { navigate: Navigate }) {
  const repositories = useRepositories();
  return (
    <Page>
      <header>
        <h1>Agents</h1>
      </header>
      <ClientList />
      <SocketList />
      <h2>Access</h2>
      <p className="muted">
        Unless you decide otherwise, an agent may propose only in the clone that it was started in.
      </p>
      <ErrorNotice error={repositories.error} />
      {!!repositories.data?.length && (
        <div className="box">
          {repositories.data.map(({ repository, agents }) => (
            <dl key={repository.id} className="particulars access">
              <dt>
                <Text>{repository.name}</Text>
              </dt>
              <dd>
                <AccessRows id={repository.id} agents={agents} />
              </dd>
            </dl>
          ))}
        </div>
      )}
      <RunnerList navigate={navigate} />
      <Doctor />
    </Page>
  );
}
