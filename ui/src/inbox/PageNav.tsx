import { Workflow } from "lucide-react";
import { ariaShortcut } from "../keys/chord";
import { useShortcut } from "../keys/useShortcut";
import { useTasks } from "../queries";
import type { Navigate, PageName, Route } from "../route";
import { isTaskRunning } from "../tasks/status";

const PAGES = [
  ["repositories", "Repositories"],
  ["agents", "Agents"],
  ["activity", "Activity"],
  ["settings", "Settings"],
] as const;

/** The page links at the bottom of the sidebar. */
export function PageNav({ route, navigate }: { route: Route; navigate: Navigate }) {
  return (
    <nav className="pages" aria-label="Pages">
      {PAGES.map(([page, name], index) => (
        <PageButton
          key={page}
          page={page}
          name={name}
          chord={`Mod+${index + 1}`}
          route={route}
          navigate={navigate}
        />
      ))}
    </nav>
  );
}

type Props = { page: PageName; name: string; chord: string; route: Route; navigate: Navigate };

function PageButton({ page, name, chord, route, navigate }: Props) {
  useShortcut({ keys: chord, label: name, group: "Window" }, () => navigate({ page }));
  return (
    <button
      aria-current={route.page === page && "page"}
      aria-keyshortcuts={ariaShortcut(chord)}
      onClick={() => navigate({ page })}
    >
      {name}
    </button>
  );
}

const TASKS_CHORD = "Mod+5";

/** The sidebar's link to the Tasks page, with the numbers of running and paused tasks. */
export function TasksButton({ route, navigate }: { route: Route; navigate: Navigate }) {
  const open = () => navigate({ page: "tasks" });
  useShortcut({ keys: TASKS_CHORD, label: "Tasks", group: "Window" }, open);
  const tasks = useTasks().data ?? [];
  const pausedCount = tasks.filter((task) => task.paused).length;
  const runningCount = tasks.filter(isTaskRunning).length;
  return (
    <button
      className="tasks-button"
      aria-current={(route.page === "tasks" || route.page === "task") && "page"}
      aria-keyshortcuts={ariaShortcut(TASKS_CHORD)}
      onClick={open}
    >
      <Workflow /> <span>Tasks</span>
      {runningCount > 0 && <span className="pill info">{runningCount} at work</span>}
      {pausedCount > 0 && <span className="pill warn">{pausedCount} paused</span>}
    </button>
  );
}
