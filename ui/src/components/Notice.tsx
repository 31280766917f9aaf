import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Code, Failure } from "../backend";
import { Excerpt } from "./Excerpt";
import { Text } from "./Text";

const ICONS = { good: CircleCheck, info: Info, warn: TriangleAlert, bad: CircleAlert };

export type Tone = keyof typeof ICONS;

type Props = { tone: Tone; title: ReactNode; actions?: ReactNode; children?: ReactNode };

/** A coloured message box with an icon, a title and optional buttons. */
export function Notice({ tone, title, actions, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div
      ref={tone === "bad" ? scrollIntoViewInDialog : null}
      className={`notice ${tone}`}
      role={tone === "bad" ? "alert" : "status"}
    >
      <Icon />
      <div className="notice-words">
        <strong>{title}</strong>
        {children}
      </div>
      {actions && <div className="buttons">{actions}</div>}
    </div>
  );
}

/** Scrolls an error in a dialog into view. Otherwise a long form would seem to ignore its submit button. */
function scrollIntoViewInDialog(notice: HTMLElement | null) {
  if (notice?.closest("dialog")) notice.scrollIntoView({ block: "nearest" });
}

function isFailure(error: unknown): error is Failure {
  return typeof error === "object" && error !== null && "code" in error && "hint" in error;
}

/** Returns the code of a backend failure, or null for any other error. */
export const errorCode = (error: unknown): Code | null => (isFailure(error) ? error.code : null);

type ErrorNoticeProps = { error: unknown; lead?: string; tone?: Tone; actions?: ReactNode };

/**
 * Shows an error with its hint on what to do next, after the optional `lead` sentence. Renders nothing if
 * there is no error.
 */
export function ErrorNotice({ error, lead, tone = "bad", actions }: ErrorNoticeProps) {
  if (!error) return null;
  const message = isFailure(error) || error instanceof Error ? error.message : JSON.stringify(error);
  return (
    <Notice tone={tone} title={<Text>{lead ? `${lead} ${message}` : message}</Text>} actions={actions}>
      {isFailure(error) && (
        <p>
          <Text>{error.hint}</Text>{" "}
          {tone === "bad" && <span className="error-code">Error code {error.code}</span>}
        </p>
      )}
      {isFailure(error) && <Excerpt lines={error.excerpt} />}
    </Notice>
  );
}
