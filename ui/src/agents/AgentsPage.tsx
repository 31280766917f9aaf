import { Failed } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import type { Go } from "../place";
import { useRepositories } from "../queries";
import { Runners } from "../runs/Runners";
import { AccessRows } from "./AccessRows";
import { Clients } from "./Clients";
import { Doctor } from "./Doctor";

export function AgentsPage({ go }: { go: Go }) {
  const repositories = useRepositories();
  return (
    <Page>
      <header>
        <h1>Agents</h1>
      </header>
      <Clients />
      <h2>Access</h2>
      <p className="muted">
        Unless you decide otherwise, an agent may propose only in the clone that it was started in.
      </p>
      <Failed error={repositories.error} />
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
      <Runners go={go} />
      <Doctor />
    </Page>
  );
}
