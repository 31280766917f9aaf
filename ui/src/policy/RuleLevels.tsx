import { ChevronDown } from "lucide-react";
import { useState } from "react";
import type { PolicyChange, RuleRow } from "../backend";
import { Button, Select } from "../components/Form";

const LEVEL_OPTIONS = [
  ["block", "Block"],
  ["confirm", "Confirm"],
  ["info", "Note"],
  ["off", "Off"],
] as const;

type Props = { rules: RuleRow[]; onChange: (change: PolicyChange) => void };

/** An expandable list that sets each rule to block, confirm, note or off. */
export function RuleLevels({ rules, onChange }: Props) {
  const [open, setOpen] = useState(false);
  const changed = rules.filter(({ level, usual }) => level !== usual).map(({ rule }) => rule);
  return (
    <>
      <p>
        <Button variant="link" aria-expanded={open} onClick={() => setOpen(!open)}>
          Levels of the {rules.length} rules <ChevronDown />
        </Button>{" "}
        <span className="muted">{changed.length ? `Changed: ${changed.join(", ")}` : "All as usual"}</span>
      </p>
      {open && (
        <ul className="rule-levels" aria-label="Rules">
          {rules.map(({ rule, about, level, usual }) => (
            <li key={rule}>
              <code>{rule}</code>
              <span className="muted">{about}</span>
              <Select
                label={`Level of ${rule}`}
                value={level}
                options={LEVEL_OPTIONS.map(
                  ([value, label]) => [value, value === usual ? `${label} (usual)` : label] as const,
                )}
                onChange={(to) => onChange({ set: "level", rule, to })}
              />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
