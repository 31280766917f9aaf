import { Button } from "../components/Form";
import { Page } from "../components/Page";
import type { Navigate } from "../route";
import { RunnerList } from "../runs/RunnerList";
import { ClientList } from "./ClientList";
import { Doctor } from "./Doctor";
import { SocketList } from "./SocketList";

/** The page for connecting agents, configuring unattended runs and checking the set-up. */
export function AgentsPage({ navigate }: { navigate: Navigate }) {
  return (
    <Page>
      <header>
        <h1>Agents</h1>
      </header>
      <p className="muted">
        A connected agent can propose changes in the clone that it was started in. To allow more or less, open
        Access on a{" "}
        <Button variant="link" onClick={() => navigate({ page: "repositories" })}>
          repository's page
        </Button>
        .
      </p>
      <ClientList />
      <RunnerList navigate={navigate} />
      <SocketList />
      <Doctor />
    </Page>
  );
}
