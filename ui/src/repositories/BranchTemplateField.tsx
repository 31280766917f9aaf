import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { backend } from "../backend";
import { Button, Field } from "../components/Form";
import { Text } from "../components/Text";

const SUGGESTED = "{login}/{ticket}-{title}";

type Props = { template: string; login: string; onChange: (template: string) => void };

/** The field for a template of branch names, with the name that it would give. Empty is the default. */
export function BranchTemplateField({ template, login, onChange }: Props) {
  const example = useQuery({
    queryKey: ["branch example", template, login],
    queryFn: () => backend.branchExample(template, login),
    placeholderData: keepPreviousData,
    staleTime: "static",
  });
  return (
    <div className="field">
      <Field label="Branch names">
        <input
          className="mono"
          placeholder="countersign/change-set-{id}"
          title="It can have {login}, {ticket}, {title}, {local_branch}, {id} and {short_id}."
          value={template}
          onChange={(event) => onChange(event.target.value)}
        />
      </Field>
      <p className={example.error ? "obstacle" : "muted"}>
        <Text>{example.error?.message ?? `Such as ${example.data ?? ""}`}</Text>
        {!template.includes("{title}") && (
          <>
            {" · "}
            <Button variant="link" onClick={() => onChange(SUGGESTED)}>
              Use {SUGGESTED}
            </Button>
          </>
        )}
      </p>
    </div>
  );
}
