import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Card, type Comment } from "../backend";
import { Actor } from "../components/Actor";
import { Button } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { SAVES_NO_INPUT } from "../queries";
import { CommentEditor } from "./CommentEditor";
import { formatLineRange } from "./lines";
import { unsavedText } from "./unsavedText";

type Props = {
  card: Card;
  comment: Comment;
  /** Whether it is shown away from its lines. It then names the file and quotes the lines. */
  standalone?: boolean;
};

/** Shows one comment. A draft can be edited or deleted. */
export function CommentView({ card, comment, standalone = false }: Props) {
  const { id, author, version, draft, outdated, text, quote } = comment;
  const [editing, setEditing] = useState(unsavedText.has(id));
  const save = useMutation({
    mutationFn: (text: string) => backend.editComment(id, text),
    meta: SAVES_NO_INPUT,
    onSuccess: () => {
      unsavedText.delete(id);
      setEditing(false);
    },
  });
  const remove = useMutation({ mutationFn: () => backend.deleteComment(id), meta: SAVES_NO_INPUT });
  if (editing && draft) {
    return (
      <CommentEditor
        textKey={id}
        heading={`Comment on ${formatLineRange(comment)}`}
        initial={text}
        submitLabel="Save comment"
        save={save}
        onCancel={() => setEditing(false)}
      />
    );
  }
  const facts = [
    version === card.version ? `on ${formatLineRange(comment)}` : `on version ${version}`,
    outdated && (quote.includes("\n") ? "these lines have changed since" : "this line has changed since"),
  ];
  return (
    <div className="comment" role="group" aria-label="Comment">
      <div className="comment-head">
        <Actor actor={author} />
        <span className="muted">{facts.filter(Boolean).join(" · ")}</span>
        {draft && (
          <>
            <span className="pill warn">not sent</span>
            <span className="comment-actions">
              <Button variant="link" aria-label="Edit comment" onClick={() => setEditing(true)}>
                Edit
              </Button>
              <Button
                variant="link"
                aria-label="Delete comment"
                disabled={remove.isPending}
                onClick={() => remove.mutate()}
              >
                Delete
              </Button>
            </span>
          </>
        )}
      </div>
      {standalone && (
        <code className="muted">
          <Text>{comment.path}</Text>
        </code>
      )}
      {(standalone || outdated) && (
        <pre className="comment-quote">
          <Text>{quote}</Text>
        </pre>
      )}
      <p className="comment-text">
        <Text>{text}</Text>
      </p>
      <ErrorNotice error={remove.error} />
    </div>
  );
}
