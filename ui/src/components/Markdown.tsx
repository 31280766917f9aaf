import { Square, SquareCheck } from "lucide-react";
import { createElement, Fragment, useMemo, type ReactNode } from "react";
import { focusableWhenScrollable } from "./focusableWhenScrollable";
import { addressBehind, keepsEverything, parseMarkdown, type MarkdownNode } from "./markdownTree";
import { Text } from "./Text";
import { WebLink } from "./WebLink";

const PLAIN_TAGS = "p ul li blockquote table thead tbody tr th td strong em s".split(" ");
const TASK_MARK = /^\[([ xX])\] /;

type Props = {
  children: string;
  /** Hides what a provider's page hides. Otherwise comments and links' addresses show, and no text is left out. */
  asPosted?: boolean;
};

/** Renders untrusted Markdown. HTML stays text, an image becomes a link, and nothing is loaded. */
export function Markdown({ children: source, asPosted = false }: Props) {
  const content = useMemo(() => {
    const nodes = parseMarkdown(source);
    if (asPosted || keepsEverything(source, nodes)) return render(nodes, asPosted);
    return (
      <p className="verbatim">
        <Text>{source}</Text>
      </p>
    );
  }, [source, asPosted]);
  return (
    <div className="markdown" ref={focusableWhenScrollable}>
      {content}
    </div>
  );
}

const render = (nodes: MarkdownNode[], asPosted: boolean): ReactNode =>
  nodes.map((node, index) => <Fragment key={index}>{renderNode(node, asPosted)}</Fragment>);

function renderNode(node: MarkdownNode, asPosted: boolean): ReactNode {
  const { token, children } = node;
  const inner = () => render(children, asPosted);
  switch (token.type) {
    case "text":
      return <Text>{token.content}</Text>;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "heading_open":
      return <h3 data-level={token.tag}>{inner()}</h3>;
    case "ordered_list_open":
      return <ol>{inner()}</ol>;
    case "list_item_open":
      return renderItem(node, asPosted);
    case "code_inline":
      return (
        <code>
          <Text>{token.content}</Text>
        </code>
      );
    case "fence":
    case "code_block":
      return (
        <pre>
          {!asPosted && token.info && (
            <span className="muted">
              <Text>{`${token.info}\n`}</Text>
            </span>
          )}
          <Text>{token.content.replace(/\n$/, "")}</Text>
        </pre>
      );
    case "html_block":
    case "html_inline": {
      const html = asPosted ? token.content.replace(/<!--.*?-->/gs, "") : token.content;
      return (
        html.trim() &&
        createElement(token.block ? "p" : "span", { className: "verbatim" }, <Text>{html}</Text>)
      );
    }
    case "link_open":
    case "image":
      return renderLink(node, asPosted);
    default:
      return PLAIN_TAGS.includes(token.tag) && !token.hidden
        ? createElement(token.tag, null, inner())
        : inner();
  }
}

function renderLink(node: MarkdownNode, asPosted: boolean): ReactNode {
  const url = String(node.token.attrGet("href") ?? node.token.attrGet("src"));
  const behind = addressBehind(node);
  const label = <span>{render(node.children, asPosted)}</span>;
  // A button cannot hold another, as a linked image would need.
  const opens = /^https?:\/\//i.test(url) && node.children.every(({ token }) => token.type !== "image");
  return (
    <>
      {opens ? <WebLink url={url}>{label}</WebLink> : label}
      {behind && !(asPosted && opens) && (
        <span className="muted">
          <Text>{` (${behind})`}</Text>
        </span>
      )}
    </>
  );
}

function renderItem({ token, children }: MarkdownNode, asPosted: boolean): ReactNode {
  const [paragraph, ...rest] = children;
  const [first, ...others] = paragraph?.children[0]?.children ?? [];
  const mark = first?.token.type === "text" ? TASK_MARK.exec(first.token.content) : null;
  if (!first || !mark) return <li value={token.info || undefined}>{render(children, asPosted)}</li>;
  const Icon = mark[1] === " " ? Square : SquareCheck;
  return (
    <li className="task">
      <Icon role="img" aria-hidden={false} aria-label={mark[1] === " " ? "not done" : "done"} />
      <Text>{first.token.content.slice(mark[0].length)}</Text>
      {render([...others, ...rest], asPosted)}
    </li>
  );
}
