import { Text } from "./Text";

/** Quotes the lines that a finding or an error is about. Renders nothing if there are none. */
export function Excerpt({ lines }: { lines: string | null | undefined }) {
  if (!lines) return null;
  return (
    <pre className="excerpt">
      <Text>{lines}</Text>
    </pre>
  );
}
