import { Button } from "../components/Form";
import { Notice } from "../components/Notice";

export function NoKeychainNotice({ onKeepInMemory }: { onKeepInMemory: () => void }) {
  return (
    <Notice
      tone="warn"
      title="The system keychain is locked, or is not running."
      actions={<Button onClick={onKeepInMemory}>Hold it until I quit</Button>}
    >
      <p>Unlock it and try again, or let Countersign hold the token in memory. It is never put in a file.</p>
    </Notice>
  );
}
