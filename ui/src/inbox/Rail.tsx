import {
  Bot,
  CirclePause,
  FolderGit2,
  History,
  Inbox,
  KeyRound,
  Settings,
  SquareTerminal,
  Workflow,
  type LucideIcon,
} from "lucide-react";
import { ariaShortcut, keyLabels } from "../keys/chord";
import { useShortcut } from "../keys/useShortcut";
import { useSettings } from "../queries";
import type { PageName } from "../route";
import { needsOwner } from "./groups";
import { useInbox } from "./useInbox";

const PAGES: { page: PageName; name: string; Icon: LucideIcon }[] = [
  { page: "start", name: "Inbox", Icon: Inbox },
  { page: "tasks", name: "Tasks", Icon: Workflow },
  { page: "repositories", name: "Repositories", Icon: FolderGit2 },
  { page: "agents", name: "Agents", Icon: Bot },
  { page: "accounts", name: "Accounts", Icon: KeyRound },
  { page: "activity", name: "Activity", Icon: History },
  { page: "settings", name: "Settings", Icon: Settings },
];

type Props = { current: PageName; onOpen: (page: PageName) => void };

/** The column of links to each page, with the number of things that wait and the settings that affect safety. */
export function Rail({ current, onOpen }: Props) {
  const inbox = useInbox().data;
  const waitingCount = inbox ? inbox.entries.filter(needsOwner).length + inbox.alerts.length : 0;
  const terminalApprovals = useSettings().data?.terminal_approvals;
  const renderNotice = (className: string, Icon: LucideIcon, text: string) => (
    <button className={`standing-notice ${className}`} title={text} onClick={() => onOpen("settings")}>
      <Icon /> <span className="rail-label">{text}</span>
    </button>
  );
  return (
    <nav className="rail" aria-label="Pages">
      {PAGES.map((item, index) => (
        <RailButton
          key={item.page}
          {...item}
          chord={`Mod+${index + 1}`}
          count={item.page === "start" ? waitingCount : 0}
          current={item.page === current}
          onOpen={() => onOpen(item.page)}
        />
      ))}
      <div className="standing-notices">
        {inbox?.grants_paused && renderNotice("info", CirclePause, "Grants are paused")}
        {terminalApprovals &&
          renderNotice("terminal-approvals warn", SquareTerminal, "Terminal approvals are on")}
      </div>
    </nav>
  );
}

type ButtonProps = {
  name: string;
  Icon: LucideIcon;
  chord: string;
  count: number;
  current: boolean;
  onOpen: () => void;
};

function RailButton({ name, Icon, chord, count, current, onOpen }: ButtonProps) {
  useShortcut({ keys: chord, label: name, group: "Window" }, onOpen);
  return (
    <button
      aria-current={current && "page"}
      aria-keyshortcuts={ariaShortcut(chord)}
      title={`${name} (${keyLabels(chord).join(" ")})`}
      onClick={onOpen}
    >
      <Icon /> <span className="rail-label">{name}</span>
      {count > 0 && (
        <span className="badge" title={`${count} waiting for you`}>
          {count > 99 ? "99+" : count}
        </span>
      )}
    </button>
  );
}
