import { useVirtualizer } from "@tanstack/react-virtual";
import {
  Check,
  ChevronDown,
  ChevronRight,
  FileDiff,
  FileMinus,
  FilePlus,
  FileSymlink,
  MessageSquare,
} from "lucide-react";
import { memo, useEffect, useImperativeHandle, useMemo, useRef, useState, type Ref } from "react";
import type { Finding } from "../backend";
import { DiffStat } from "../components/DiffStat";
import { Text } from "../components/Text";
import type { DiffFile } from "./blocks";
import { flattenGroups, flattenTree } from "./tree";

const FILE_ICONS = {
  added: FilePlus,
  deleted: FileMinus,
  modified: FileDiff,
  renamed: FileSymlink,
  viewed: Check,
};
/** The height of a row in pixels. It must match `.file` in diff.css. */
const ROW_HEIGHT = 26;
/** The deepest level that is indented, so that deeply nested names keep some room. */
const MAX_INDENT_DEPTH = 6;

/** Tells the tree which file is being read, so that it highlights that file. */
export type MarkCurrent = (path: string | undefined) => void;

type Props = {
  files: DiffFile[];
  byFolder: boolean;
  findings: Finding[];
  viewed: ReadonlySet<string>;
  ref: Ref<MarkCurrent>;
  onShow: (path: string) => void;
};

/** The changed files as a virtual list, under their folders or their groups. */
export const FileTree = memo(function FileTree({ files, byFolder, findings, viewed, ref, onShow }: Props) {
  const [current, setCurrent] = useState<string>();
  useImperativeHandle(ref, () => setCurrent, []);
  const scroller = useRef<HTMLElement>(null);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const nodes = useMemo(
    () =>
      (byFolder ? flattenTree : flattenGroups)(
        files.map(({ change, comments, group }) => ({ path: change.path, change, comments, group })),
        closed,
      ),
    [files, byFolder, closed],
  );
  const virtualizer = useVirtualizer({
    count: nodes.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
    paddingEnd: 8,
  });
  const currentIndex = useMemo(() => nodes.findIndex(({ path }) => path === current), [nodes, current]);
  useEffect(() => {
    if (currentIndex >= 0) virtualizer.scrollToIndex(currentIndex);
    // Scroll only when the current file changes. Closing a folder changes its index too, and must not
    // scroll.
    // eslint-disable-next-line react-hooks/exhaustive-deps
  }, [current]);

  function toggleFolder(path: string) {
    const next = new Set(closed);
    if (closed.has(path)) next.delete(path);
    else next.add(path);
    setClosed(next);
  }

  const rendered = virtualizer.getVirtualItems();
  return (
    <nav ref={scroller} className="files" aria-label="Files">
      <div style={{ height: virtualizer.getTotalSize(), paddingTop: rendered[0]?.start }}>
        {rendered
          .flatMap(({ index }) => nodes[index] ?? [])
          .map(({ name, depth, path, file }) => {
            const open = !closed.has(path);
            const level = file && findings.find((finding) => finding.path === path)?.level;
            const state = file && (viewed.has(path) ? "viewed" : file.change.status);
            const FolderIcon = open ? ChevronDown : ChevronRight;
            const Icon = state ? FILE_ICONS[state] : FolderIcon;
            return (
              <button
                key={path}
                className={file ? "file" : "file folder"}
                style={{ paddingLeft: 6 + 10 * Math.min(depth, MAX_INDENT_DEPTH) }}
                aria-current={path === current}
                aria-expanded={file ? undefined : open}
                title={file || byFolder ? path : undefined}
                onClick={() => (file ? onShow(path) : toggleFolder(path))}
              >
                {state ? (
                  <Icon className={state} role="img" aria-hidden={false} aria-label={state} />
                ) : (
                  <Icon />
                )}
                <span className="cut">
                  <Text oneLine>{name}</Text>
                  {file && !byFolder && (
                    <span className="in-folder">
                      <Text oneLine>{path.slice(0, Math.max(path.lastIndexOf("/"), 0))}</Text>
                    </span>
                  )}
                </span>
                {file && file.comments.length > 0 && (
                  <MessageSquare role="img" aria-hidden={false} aria-label="has comments" />
                )}
                {level === "block" && <span className="pill bad">blocked</span>}
                {level === "confirm" && <span className="pill warn">confirm</span>}
                {file && (!level || level === "info") && <DiffStat {...file.change} />}
              </button>
            );
          })}
      </div>
    </nav>
  );
});
