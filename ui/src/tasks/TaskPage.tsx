import { useQuery } from "@tanstack/react-query";
import { backend, type PartView, type TaskId, type TaskStage, type TaskView } from "../backend";
import { DialogSubject } from "../components/Dialog";
import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Page } from "../components/Page";
import { Steps } from "../components/Steps";
import { Text } from "../components/Text";
import { WebLink } from "../components/WebLink";
import { formatCount } from "../format";
import type { Navigate } from "../route";
import { RunPanel } from "../runs/RunPanel";
import { EditInstructionButton } from "./EditInstructionButton";
import { InstructionForm } from "./InstructionForm";
import { LongText } from "./LongText";
import { ReviewNotice } from "./ReviewNotice";
import { isTaskRunning, taskStatus } from "./status";
import { TaskControls } from "./TaskControls";
import { TurnedDownNotice } from "./TurnedDownNotice";

/** How often to poll while checkouts are being made. A finished checkout adds no journal event. */
const PROVISIONING_POLL_MS = 400;

/** The page for one task: its progress, instruction, repositories and runs. */
export function TaskPage({ id, navigate }: { id: TaskId; navigate: Navigate }) {
  const { data: task, error } = useQuery({
    queryKey: ["task", id],
    queryFn: () => backend.task(id),
    refetchInterval: ({ state }) => state.data?.stage === "provisioning" && PROVISIONING_POLL_MS,
  });
  return (
    <Page>
      <ErrorNotice error={error} lead="The task did not load." />
      {task && (
        <DialogSubject value={`${task.workspace} · ${task.title}`}>
          <LoadedTask task={task} navigate={navigate} />
        </DialogSubject>
      )}
    </Page>
  );
}

function LoadedTask({ task, navigate }: { task: TaskView; navigate: Navigate }) {
  const { label, tone } = taskStatus(task);
  const { proposal_id: cardId, turned_down: turnedDown, runs, spent, budget } = task;
  const agents = task.reviewer ? `${task.implementer}, reviewed by ${task.reviewer}` : task.implementer;
  return (
    <>
      <header>
        <h1>
          <Text>{task.title}</Text>
        </h1>
        <TaskControls task={task} navigate={navigate} />
      </header>
      <div className="facts">
        <span className={`pill ${tone}`} role="status">
          {label}
        </span>
        <span className="muted">
          <Text>{`${task.workspace} · ${agents}`}</Text> · round {spent.rounds} of {budget.rounds} ·{" "}
          {Math.floor(spent.seconds / 60)} of {formatCount(Math.ceil(budget.seconds / 60), "minute")}
        </span>
      </div>
      <Stages task={task} />
      <ErrorNotice error={task.paused} tone="warn" />
      {turnedDown && (
        <TurnedDownNotice
          title={`You ${turnedDown.state === "rejected" ? "rejected" : "sent back"} its last delivery.`}
          note={turnedDown.note}
        />
      )}
      {cardId && task.stage === "delivering" && !turnedDown && (
        <Notice
          tone="info"
          title={
            task.delivery_state === "pushed" ? "It is partly delivered." : "Its delivery card waits for you."
          }
          actions={
            <Button variant="primary" onClick={() => navigate({ page: "card", id: cardId })}>
              Open the delivery card
            </Button>
          }
        />
      )}
      {task.review && (
        <ReviewNotice review={task.review} checkpoint={task.checkpoint} overruled={turnedDown !== null} />
      )}
      <section className="box" aria-label="Instruction and answer">
        <div className="padded">
          <h2>Instruction</h2>
          <LongText>{task.instruction}</LongText>
          <EditInstructionButton task={task} />
        </div>
        {task.answer && (
          <div className="padded">
            <h2>Latest answer</h2>
            <LongText>{task.answer}</LongText>
          </div>
        )}
        <InstructionForm task={task} />
      </section>
      <h2>Repositories</h2>
      <ul className="box task-parts" aria-label="Repositories of the task">
        {task.repositories.map((part) => (
          <TaskPartRow key={part.change_set_id} part={part} navigate={navigate} />
        ))}
      </ul>
      {runs.length > 0 && (
        <>
          <h2>Runs</h2>
          <div className="rules">
            <ul aria-label="Runs">
              {runs.map((run) => (
                <li key={run.id}>
                  <RunPanel run={run} newest={run === runs[0] && !task.paused} />
                </li>
              ))}
            </ul>
          </div>
        </>
      )}
    </>
  );
}

function Stages({ task }: { task: TaskView }) {
  const stages: { stage: TaskStage; label: string }[] = [
    { stage: "provisioning", label: `Checkouts: ${task.provisioned} of ${task.repositories.length}` },
    { stage: "implementing", label: "Implement" },
    { stage: "checking", label: "Required checks" },
    { stage: "reviewing", label: "Review" },
    { stage: "delivering", label: "Your approval" },
  ];
  const applicable = stages.filter(({ stage }) => stage !== "reviewing" || task.reviewer);
  const currentIndex =
    task.stage === "delivered"
      ? applicable.length
      : applicable.findIndex(({ stage }) => stage === task.stage);
  if (currentIndex < 0) return null;
  return (
    <Steps
      label="Stages"
      steps={applicable.map(({ label }) => label)}
      currentIndex={currentIndex}
      paused={!isTaskRunning(task)}
    />
  );
}

function TaskPartRow({ part, navigate }: { part: PartView; navigate: Navigate }) {
  const { folder, target, version, unpublished, proposal_id: cardId, pull_request: pullRequest } = part;
  const unpublishedSuffix = unpublished ? ", not published" : "";
  const state = version ? `version ${version}${unpublishedSuffix}` : "unchanged";
  return (
    <li className="box-row">
      <span>
        <Text>{folder}</Text>{" "}
        <span className="muted">
          <Text>{`into ${target} · ${state}`}</Text>
        </span>
      </span>
      {pullRequest && (
        <WebLink url={pullRequest.url}>
          {pullRequest.draft ? "Draft pull request" : "Pull request"} #{pullRequest.number}
        </WebLink>
      )}
      {cardId && (
        <Button
          variant="link"
          aria-label={`Show the diff of ${folder}`}
          onClick={() => navigate({ page: "card", id: cardId })}
        >
          Show the diff
        </Button>
      )}
      <ErrorNotice error={part.problem} tone="warn" />
      {part.set_aside && (
        <span className="muted">
          Unfinished edits were moved to the task's folder <code>earlier</code>.
        </span>
      )}
    </li>
  );
}
