import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Place } from "./status";

type Props = { title: string; place?: Place; actions?: ReactNode; children: ReactNode };

/** A titled part of the Overview or of the Pull request tab. */
export function Section({ title, place, actions, children }: Props) {
  return (
    <section className="card-section" data-place={place}>
      <div className="section-head">
        <h2>{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** A section that is seldom needed, and so starts closed. */
export function FoldedSection({ title, children }: Pick<Props, "title" | "children">) {
  const [open, setOpen] = useState(false);
  return (
    <section className="card-section">
      <h2>
        <button className="section-toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
          {title} <ChevronRight />
        </button>
      </h2>
      {open && children}
    </section>
  );
}
