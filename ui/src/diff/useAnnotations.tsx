import { useMemo } from "react";
import type { Card } from "../backend";
import { Text } from "../components/Text";
import type { InlineComment } from "./blocks";
import type { ChangeFolds } from "./queries";
import { ReplacementNote } from "./Replacements";

/** Returns what is shown under lines besides comments, by path: the agent's notes, and the counts of replacements. */
export function useAnnotations({ notes, agent }: Card, folds: ChangeFolds | null) {
  return useMemo(() => {
    const byPath = new Map<string, InlineComment[]>();
    function add(path: string, line: number, key: string, content: InlineComment["content"]) {
      const anchor = { side: "new", start: line, end: line } as const;
      byPath.set(path, [...(byPath.get(path) ?? []), { key, anchor, content }]);
    }
    folds?.replacements.forEach((replacement, index) => {
      const [example] = replacement.places;
      if (!example) return;
      const note = <ReplacementNote replacement={replacement} />;
      add(folds.paths[example.file] ?? "", example.line, `replacement ${index}`, note);
    });
    notes.forEach(({ path, line, text }, index) =>
      add(
        path,
        line,
        `note ${index}`,
        <p className="agent-note">
          <span className="muted">
            <Text oneLine>{`${agent} says`}</Text>
          </span>{" "}
          <q>
            <Text oneLine>{text}</Text>
          </q>
        </p>,
      ),
    );
    return byPath;
  }, [agent, folds, notes]);
}
