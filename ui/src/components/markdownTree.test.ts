import { expect, test } from "vitest";
import { keepsEverything, parseMarkdown } from "./markdownTree";

const keeps = (source: string) => keepsEverything(source, parseMarkdown(source));

test("ordinary Markdown is rendered with nothing left out", () => {
  const source = [
    "## Why\n\n1. **One** and `two`\n2. [The guide](https://example.com/a?b=1&c=2), https://example.com/é",
    "- [x] Done\n\n| a | b |\n| - | - |\n| 1 | 2 |\n\n```rust\nlet a;\n```\n\n<!-- a comment --> ![graph](x.png)",
  ];
  expect(keeps(source.join("\n\n"))).toBe(true);
});

test.each([
  "[unused]: https://example.com/hidden",
  '[a](https://example.com "hidden")',
  "| a |\n| - |\n| 1 | hidden |",
  "a\r\u0000b",
])("text that rendering would hide is noticed: %j", (source) => {
  expect(keeps(source)).toBe(false);
});
