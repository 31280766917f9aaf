import MarkdownIt, { type Token } from "markdown-it";

/** A token of the parser's, with the tokens that it encloses. */
export type MarkdownNode = { token: Token; children: MarkdownNode[] };

const parser = new MarkdownIt({ html: true, linkify: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// An address is shown as it was written.
parser.normalizeLink = parser.normalizeLinkText = (address: string) => address;

export const parseMarkdown = (source: string) => toTree(parser.parse(source, {}));

function toTree(tokens: Token[]): MarkdownNode[] {
  const top: MarkdownNode[] = [];
  const open = [top];
  for (const token of tokens) {
    if (token.nesting === -1) {
      open.pop();
      continue;
    }
    const node = { token, children: toTree(token.children ?? []) };
    open.at(-1)?.push(node);
    if (token.nesting === 1) open.push(node.children);
  }
  return top;
}

/** Returns where a link or an image leads, unless that is its own text. */
export function addressBehind({ token }: MarkdownNode): string | null {
  const address = token.attrGet("href") ?? token.attrGet("src");
  return address === null || token.info === "auto" ? null : String(address);
}

function textOf(node: MarkdownNode): string {
  const { token, children } = node;
  const own = children.length ? children.map(textOf).join("") : token.content;
  const label = ["fence", "list_item_open"].includes(token.type) ? token.info : "";
  return label + own + (addressBehind(node) ?? "");
}

/** Whether rendering keeps all that is written. It drops a link's title and a table's surplus cells, for example. */
export function keepsEverything(source: string, nodes: MarkdownNode[]): boolean {
  const withoutMarkup = (text: string) => text.replace(/[!-/:-@[-`{-~ \t\n]/g, "");
  return withoutMarkup(source) === withoutMarkup(nodes.map(textOf).join(""));
}
