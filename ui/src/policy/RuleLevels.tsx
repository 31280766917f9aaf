import { useState } from "react";
import type { RuleRow } from "../backend";
import { Button, Select } from "../components/Form";
import { withChange, type Draft } from "../repositories/useDraft";

const LEVEL_OPTIONS = [
  ["block", "Block the push"],
  ["confirm", "Ask me first"],
  ["info", "Show a note"],
  ["off", "Ignore"],
] as const;

/** Sets what each kind of finding does. Until it is expanded, it lists only those that are not at their default. */
export function RuleLevels({ rules, draft }: { rules: RuleRow[]; draft: Draft }) {
  const [open, setOpen] = useState(false);
  const { levels } = draft.values;
  const shown = rules.filter(({ rule, level, usual }) => open || level !== usual || rule in levels);
  return (
    <>
      {shown.length > 0 && (
        <ul className="box rule-levels" aria-label="Kinds of finding">
          {shown.map(({ rule, about, level, usual }) => (
            <li key={rule}>
              <span title={`In the policy: ${rule}`}>{about}</span>
              <Select
                label={about}
                value={levels[rule] ?? level}
                options={LEVEL_OPTIONS.map(
                  ([value, label]) => [value, value === usual ? `${label} (default)` : label] as const,
                )}
                onChange={(to) => draft.edit({ levels: withChange(levels, rule, to, level) })}
              />
            </li>
          ))}
        </ul>
      )}
      <p>
        <Button variant="link" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Hide those at their default" : `Show all ${rules.length} kinds`}
        </Button>
      </p>
    </>
  );
}
