import { useMutation } from "@tanstack/react-query";
import { Check, TriangleAlert, X } from "lucide-react";
import { backend } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";

const HEALTH_STYLES = {
  passed: { Icon: Check, tone: "good" },
  attention: { Icon: TriangleAlert, tone: "warn" },
  failed: { Icon: X, tone: "bad" },
} as const;

/** Checks this machine's set-up. It runs only on a click, because it contacts every remote. */
export function Doctor() {
  const doctor = useMutation({ mutationFn: backend.doctor });
  return (
    <>
      <h2>This machine</h2>
      <ul className="box doctor" aria-label="Checks">
        <li className="box-row">
          <p className="muted">
            Tries git, the keychain, the MCP server and each repository, and looks for other ways that an
            agent could push. It changes nothing.
          </p>
          <Button busy={doctor.isPending} onClick={() => doctor.mutate()}>
            Check set-up
          </Button>
        </li>
        {doctor.data?.map(({ name, state, message, hint }, index) => {
          const { Icon, tone } = HEALTH_STYLES[state];
          return (
            <li key={index} className={`diagnosis ${tone}`}>
              <Icon role="img" aria-hidden={false} aria-label={state} strokeWidth={2.5} />
              <strong>
                <Text>{name}</Text>
              </strong>
              <p>
                <Text>{message}</Text>
                {hint && (
                  <span className="muted">
                    <Text>{hint}</Text>
                  </span>
                )}
              </p>
            </li>
          );
        })}
      </ul>
      <ErrorNotice error={doctor.error} />
    </>
  );
}
