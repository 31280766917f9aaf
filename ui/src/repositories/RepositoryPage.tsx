import { ChevronRight } from "lucide-react";
import { AccessRows } from "../agents/AccessRows";
import type { LinkedRepository } from "../backend";
import { ProposeButton } from "../card/ProposeButton";
import { RepositoryChecks } from "../checks/RepositoryChecks";
import { DialogSubject } from "../components/Dialog";
import { Button } from "../components/Form";
import { Group } from "../components/Group";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { Text } from "../components/Text";
import { RepositoryGrants } from "../grants/RepositoryGrants";
import { useTrouble } from "../inbox/useInbox";
import { PolicyEditor } from "../policy/PolicyEditor";
import { PolicyForms } from "../policy/PolicyForms";
import { OptionFields } from "../pull-requests/OptionFields";
import { RoutingForm } from "../pull-requests/RoutingForm";
import { useRepositories } from "../queries";
import type { Navigate, RepositoryRoute } from "../route";
import { CleanFilters } from "./CleanFilters";
import { CommitSettingsForm } from "./CommitSettingsForm";
import { LinkDetails } from "./LinkDetails";
import { RepositoriesPage } from "./RepositoriesPage";
import { SaveBar } from "./SaveBar";
import { SECTIONS, type Section } from "./sections";
import { useDraft } from "./useDraft";

type Props = { route: RepositoryRoute; onLink: (path: string) => void; navigate: Navigate };

/** The page with one repository's settings. Once the repository is unlinked, the list takes its place. */
export function RepositoryPage(props: Props) {
  const repositories = useRepositories();
  const linked = repositories.data?.find(({ repository }) => repository.id === props.route.id);
  if (repositories.isPending) return null;
  if (!linked) return <RepositoriesPage onLink={props.onLink} navigate={props.navigate} />;
  return (
    <DialogSubject value={linked.repository.name}>
      <Settings linked={linked} {...props} />
    </DialogSubject>
  );
}

function Settings({ linked, route, onLink, navigate }: Props & { linked: LinkedRepository }) {
  const { repository, agents, login } = linked;
  const draft = useDraft(repository);
  const { values, edit } = draft;
  const trouble = useTrouble(repository.id);
  const sections = (Object.keys(SECTIONS) as Section[]).filter(
    (section) => section !== "pull_requests" || repository.destination.kind === "provider",
  );
  const current = sections.find((section) => section === route.section) ?? "general";

  function renderSection() {
    switch (current) {
      case "general":
        return (
          <LinkDetails linked={linked} onLink={onLink} navigate={navigate}>
            <CleanFilters id={repository.id} draft={draft} />
          </LinkDetails>
        );
      case "commits":
        return <CommitSettingsForm repository={repository} login={login} draft={draft} />;
      case "pull_requests":
        return (
          <>
            <Group
              title="New pull requests"
              about="What each one starts with. You can change it on the card."
            >
              <OptionFields
                values={values.pullRequests}
                onChange={(pullRequests) => edit({ pullRequests })}
              />
            </Group>
            <Group title="Answering comments">
              <RoutingForm repository={repository} draft={draft} navigate={navigate} />
            </Group>
          </>
        );
      case "checks":
        return (
          <Group title="Checks">
            <RepositoryChecks
              repository={repository}
              rules={values.checks}
              onChange={(checks) => edit({ checks })}
            />
          </Group>
        );
      case "policy":
        return (
          <>
            <PolicyForms id={repository.id} draft={draft} />
            <PolicyEditor draft={draft} />
          </>
        );
      case "access":
        return <AccessRows agents={agents} draft={draft} />;
      case "grants":
        return (
          <RepositoryGrants
            id={repository.id}
            agents={agents.map(({ agent }) => agent)}
            navigate={navigate}
          />
        );
    }
  }

  return (
    <div className="repository" spellCheck={false} autoCorrect="off">
      <Page loads={current}>
        <header>
          <Button variant="link" onClick={() => navigate({ page: "repositories" })}>
            Repositories
          </Button>
          <ChevronRight className="muted" />
          <h1 className="cut">
            <Text>{repository.name}</Text>
          </h1>
          <ProposeButton repository={repository} navigate={navigate} />
        </header>
        <nav className="sections" aria-label="Sections">
          {sections.map((section) => (
            <button
              key={section}
              aria-current={section === current && "page"}
              onClick={() => navigate({ ...route, section })}
            >
              {SECTIONS[section]}
              {draft.sections.includes(section) && (
                <span className="unsaved-dot" role="img" aria-label="unsaved" />
              )}
            </button>
          ))}
        </nav>
        <ErrorNotice error={trouble} tone="warn" />
        {renderSection()}
      </Page>
      <SaveBar draft={draft} />
    </div>
  );
}
