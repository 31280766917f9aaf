// The web worker that tokenizes files for syntax highlighting, off the main thread.

import { createHighlighterCore } from "@shikijs/core";
import { createJavaScriptRegexEngine } from "@shikijs/engine-javascript";
import { GRAMMARS } from "./grammars";
import type { Token, TokenizeJob } from "./useSyntaxTokens";

/**
 * The TextMate scopes of each colour. A colour is an `as-…` class in lines.css, with a light and a dark
 * shade.
 */
const SCOPES = {
  plain: [
    "keyword.operator",
    "meta.template.expression",
    "meta.embedded",
    "meta.interpolation",
    "storage.modifier.import",
  ],
  comment: ["comment", "punctuation.definition.comment", "markup.quote"],
  keyword: [
    "keyword",
    "storage",
    "keyword.operator.word",
    "keyword.operator.new",
    "keyword.operator.expression",
    "keyword.operator.logical.python",
    "variable.language",
  ],
  string: ["string", "markup.inline.raw"],
  constant: ["constant", "support.constant", "entity.other.attribute-name"],
  function: [
    "entity.name.function",
    "support.function",
    "meta.function-call.generic",
    "markup.heading",
    "entity.name.tag",
    "support.type.property-name",
    "variable.other.key",
  ],
  type: [
    "entity.name.type",
    "entity.name.class",
    "entity.other.inherited-class",
    "support.type",
    "support.class",
  ],
};
/** The longest line to tokenize. A longer one is probably minified, and would be slow. */
const MAX_LINE_LENGTH = 1000;

const highlighter = createHighlighterCore({
  engine: createJavaScriptRegexEngine({ forgiving: true }),
  themes: [
    {
      name: "classes",
      fg: "plain",
      bg: "plain",
      settings: Object.entries(SCOPES).map(([foreground, scope]) => ({ scope, settings: { foreground } })),
    },
  ],
});

async function tokenize({ source, language }: TokenizeJob): Promise<Token[][]> {
  const shiki = await highlighter;
  await shiki.loadLanguage(GRAMMARS[language]);
  const lines = shiki.codeToTokensBase(source, {
    lang: language,
    theme: "classes",
    tokenizeMaxLineLength: MAX_LINE_LENGTH,
    // No time limit: the first lines are slow while the grammar's patterns compile, and a line that is cut
    // short gives the following lines wrong colours.
    tokenizeTimeLimit: 0,
  });
  return lines.map((line) => {
    let end = 0;
    return line.map(({ content, color }) => {
      end += content.length;
      return { end, colour: color && color !== "plain" ? color : null };
    });
  });
}

onmessage = ({ data }: MessageEvent<TokenizeJob>) => {
  tokenize(data).then(postMessage, () => postMessage([]));
};
