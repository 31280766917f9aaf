import { useMutation } from "@tanstack/react-query";
import { Button } from "./Form";
import { ErrorNotice } from "./Notice";
import { Text } from "./Text";

/** A command to run in a terminal, with a button that copies it. */
export function Command({ children }: { children: string }) {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(children) });
  return (
    <>
      <div className="command">
        <pre>
          <Text>{children}</Text>
        </pre>
        <Button onClick={() => copy.mutate()}>{copy.isSuccess ? "Copied" : "Copy"}</Button>
      </div>
      <ErrorNotice error={copy.error} lead="It was not copied." />
    </>
  );
}
