import type { Side } from "../backend";
import type { Block } from "./blocks";

function elementOf(node: unknown): Element | null {
  if (node instanceof Element) return node;
  return node instanceof Node ? node.parentElement : null;
}

/** The index of the block that a node of the list is in. */
export const blockIndexAt = (node: unknown) =>
  Number(elementOf(node)?.closest<HTMLElement>(".diff [data-index]")?.dataset.index);

/** The line that a node of the list is in. */
export function lineAt(blocks: Block[], node: unknown) {
  const line = elementOf(node)?.closest<HTMLElement>(".line[data-row]");
  const block = blocks[blockIndexAt(node)];
  return line && block
    ? { block, line, row: Number(line.dataset.row), side: line.dataset.side as Side }
    : null;
}
