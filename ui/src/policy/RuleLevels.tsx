import { ChevronDown } from "lucide-react";
import { useState } from "react";
import type { PolicyChange, RuleRow } from "../backend";
import { Button, Select } from "../components/Form";

const LEVELS = [
  ["block", "Block"],
  ["confirm", "Confirm"],
  ["info", "Note"],
  ["off", "Off"],
] as const;

type Props = { rules: RuleRow[]; onChange: (change: PolicyChange) => void };

export function RuleLevels({ rules, onChange }: Props) {
  const [open, setOpen] = useState(false);
  const changed = rules.filter(({ level, usual }) => level !== usual).map(({ rule }) => rule);
  return (
    <>
      <p>
        <Button look="link" aria-expanded={open} onClick={() => setOpen(!open)}>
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
                options={LEVELS.map(
                  ([value, words]) => [value, value === usual ? `${words} (usual)` : words] as const,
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
