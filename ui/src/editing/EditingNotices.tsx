import { use } from "react";
import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { AmendContext } from "../feedback/useAmend";
import type { ExternalEditor } from "./useExternalEditor";

/** Offers to put what the owner has saved in an editor on the card, and says why a program did not open. */
export function EditingNotices({ editor }: { editor: ExternalEditor }) {
  const amend = use(AmendContext);
  const [file] = editor.saved;
  return (
    <>
      <ErrorNotice
        error={editor.error}
        tone="warn"
        actions={<Button onClick={editor.clearError}>Dismiss</Button>}
      />
      {file && amend && (
        <Notice
          tone="info"
          title={<Text oneLine>{`${file.path} has changed since you opened it in your editor.`}</Text>}
          actions={
            <>
              <Button onClick={() => editor.settle(file)}>Ignore</Button>
              <Button
                disabled={!amend.ready}
                onClick={() =>
                  amend.start(
                    { kind: "edit_file", path: file.path, text: file.now, edited_from: file.before },
                    () => editor.settle(file),
                  )
                }
              >
                Add the edit to the card
              </Button>
            </>
          }
        />
      )}
    </>
  );
}
