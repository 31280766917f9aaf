import type { Side } from "../backend";
import type { Block } from "./blocks";

function elementOf(node: unknown): Element | null {
  if (node instanceof Element) return node;
  return node instanceof Node ? node.parentElement : null;
}

/** Returns the index of the block that contains a DOM node, or NaN if it is in none. */
export const blockIndexAt = (node: unknown) =>
  Number(elementOf(node)?.closest<HTMLElement>(".diff [data-index]")?.dataset.index);

/** Returns the diff line that contains a DOM node, or null. */
export function lineAt(blocks: Block[], node: unknown) {
  const line = elementOf(node)?.closest<HTMLElement>(".line[data-row]");
  const block = blocks[blockIndexAt(node)];
  return line && block
    ? { block, line, row: Number(line.dataset.row), side: line.dataset.side as Side }
    : null;
}
