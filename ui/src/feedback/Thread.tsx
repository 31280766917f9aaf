import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Card, type Comment } from "../backend";
import { Actor } from "../components/Actor";
import { Button } from "../components/Form";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import { SAVES_NO_INPUT } from "../queries";
import { Editor } from "./Editor";
import { lineWords } from "./lines";
import { unsaved } from "./unsaved";

type Props = {
  card: Card;
  comment: Comment;
  /** It is shown away from its lines, so it names and quotes them. */
  apart?: boolean;
};

export function Thread({ card, comment, apart = false }: Props) {
  const { id, author, version, draft, outdated, text, quote } = comment;
  const [editing, setEditing] = useState(unsaved.has(id));
  const save = useMutation({
    mutationFn: (text: string) => backend.editComment(id, text),
    meta: SAVES_NO_INPUT,
    onSuccess: () => {
      unsaved.delete(id);
      setEditing(false);
    },
  });
  const remove = useMutation({ mutationFn: () => backend.deleteComment(id), meta: SAVES_NO_INPUT });
  if (editing && draft) {
    return (
      <Editor
        name={id}
        heading={`Comment on ${lineWords(comment)}`}
        initial={text}
        action="Save comment"
        save={save}
        onCancel={() => setEditing(false)}
      />
    );
  }
  const facts = [
    version === card.version ? `on ${lineWords(comment)}` : `on version ${version}`,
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
              <Button look="link" aria-label="Edit comment" onClick={() => setEditing(true)}>
                Edit
              </Button>
              <Button
                look="link"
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
      {apart && (
        <code className="muted">
          <Text>{comment.path}</Text>
        </code>
      )}
      {(apart || outdated) && (
        <pre className="comment-quote">
          <Text>{quote}</Text>
        </pre>
      )}
      <p className="comment-text">
        <Text>{text}</Text>
      </p>
      <Failed error={remove.error} />
    </div>
  );
}
