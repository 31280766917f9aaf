import type { ReactNode } from "react";

type Props = { title: string; about?: ReactNode; children: ReactNode };

/** A titled part of a page, with a line on what it is for. */
export function Group({ title, about, children }: Props) {
  return (
    <section className="group">
      <div>
        <h2>{title}</h2>
        {about && <p className="muted">{about}</p>}
      </div>
      {children}
    </section>
  );
}
