import { useQuery } from "@tanstack/react-query";
import { backend, type PartView, type TaskId, type TaskStage, type TaskView } from "../backend";
import { Button } from "../components/Form";
import { Failed, Notice } from "../components/Notice";
import { Page } from "../components/Page";
import { scrolling } from "../components/scrolling";
import { Steps } from "../components/Steps";
import { Text } from "../components/Text";
import { WebLink } from "../components/WebLink";
import type { Go } from "../place";
import { RunPanel } from "../runs/RunPanel";
import { count, shortOid } from "../words";
import { EditInstruction } from "./EditInstruction";
import { ReviewNotice } from "./ReviewNotice";
import { isAtWork, standing } from "./standing";
import { TaskControls } from "./TaskControls";
import { TaskInstruction } from "./TaskInstruction";
import { TurnedDownNotice } from "./TurnedDownNotice";

/** A checkout that is ready is no event. */
const PROVISIONING_MS = 400;

export function TaskPage({ id, go }: { id: TaskId; go: Go }) {
  const { data: task, error } = useQuery({
    queryKey: ["task", id],
    queryFn: () => backend.task(id),
    refetchInterval: ({ state }) => state.data?.stage === "provisioning" && PROVISIONING_MS,
  });
  return (
    <Page>
      <Failed error={error} lead="The task did not load." />
      {task && <LoadedTask task={task} go={go} />}
    </Page>
  );
}

function LoadedTask({ task, go }: { task: TaskView; go: Go }) {
  const { words, tone } = standing(task);
  const { proposal_id: card, turned_down: turnedDown, runs, spent, budget } = task;
  const agents = task.reviewer ? `${task.implementer}, reviewed by ${task.reviewer}` : task.implementer;
  return (
    <>
      <header>
        <h1>
          <Text>{task.title}</Text>
        </h1>
        <TaskControls task={task} go={go} />
      </header>
      <div className="facts">
        <span className={`pill ${tone}`} role="status">
          {words}
        </span>
        <span className="chip" title={task.checkpoint}>
          Checkpoint <code>{shortOid(task.checkpoint)}</code>
        </span>
        <span className="muted">
          <Text>{`${task.workspace} · ${agents}`}</Text> · round {spent.rounds} of {budget.rounds} ·{" "}
          {Math.floor(spent.seconds / 60)} of {count(Math.ceil(budget.seconds / 60), "minute")}
        </span>
      </div>
      <Stages task={task} />
      <Failed error={task.paused} tone="warn" lead="Paused." />
      {turnedDown && (
        <TurnedDownNotice
          title={`You ${turnedDown.state === "rejected" ? "rejected" : "sent back"} its last delivery.`}
          note={turnedDown.note}
        />
      )}
      {card && task.stage === "delivering" && !turnedDown && (
        <Notice
          tone="info"
          title={
            task.delivery_state === "pushed" ? "It is partly delivered." : "Its delivery card waits for you."
          }
          actions={
            <Button look="primary" onClick={() => go({ page: "card", id: card })}>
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
          <p className="note" ref={scrolling}>
            <Text>{task.instruction}</Text>
          </p>
          <EditInstruction task={task} />
        </div>
        {task.answer && (
          <div className="padded">
            <h2>Latest answer</h2>
            <p className="note" ref={scrolling}>
              <Text>{task.answer}</Text>
            </p>
          </div>
        )}
        <TaskInstruction task={task} />
      </section>
      <h2>Repositories</h2>
      <ul className="box task-parts" aria-label="Repositories of the task">
        {task.repositories.map((part) => (
          <Part key={part.change_set_id} part={part} go={go} />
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
  const stages: [TaskStage, string][] = [
    ["provisioning", `Checkouts: ${task.provisioned} of ${task.repositories.length}`],
    ["implementing", "Implement"],
    ["checking", "Required checks"],
    ["reviewing", "Review"],
    ["delivering", "Your approval"],
  ];
  const own = stages.filter(([stage]) => stage !== "reviewing" || task.reviewer);
  const reached = task.stage === "delivered" ? own.length : own.findIndex(([stage]) => stage === task.stage);
  if (reached < 0) return null;
  return (
    <Steps label="Stages" steps={own.map(([, words]) => words)} reached={reached} halted={!isAtWork(task)} />
  );
}

function Part({ part, go }: { part: PartView; go: Go }) {
  const { folder, target, version, unpublished, proposal_id: card, pull_request: pull } = part;
  const state = version ? `version ${version}${unpublished ? ", not published" : ""}` : "unchanged";
  return (
    <li className="box-row">
      <span>
        <Text>{folder}</Text>{" "}
        <span className="muted">
          <Text>{`into ${target} · ${state}`}</Text>
        </span>
      </span>
      {pull && (
        <WebLink url={pull.url}>
          {pull.draft ? "Draft pull request" : "Pull request"} #{pull.number}
        </WebLink>
      )}
      {card && (
        <Button
          look="link"
          aria-label={`Show the diff of ${folder}`}
          onClick={() => go({ page: "card", id: card })}
        >
          Show the diff
        </Button>
      )}
      <Failed error={part.problem} tone="warn" />
      {part.set_aside && (
        <span className="muted">
          Unfinished edits were moved to the task's folder <code>earlier</code>.
        </span>
      )}
    </li>
  );
}
