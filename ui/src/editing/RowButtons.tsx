import type { RowActions } from "./useEditing";

const BUTTONS = [
  ["edit", "Edit", "Edit these lines (E)"],
  ["drop", "Drop hunk", "Make a new version without this hunk (X)"],
  ["open", "Open", "Open this line in your editor (O)"],
] as const;

/** The buttons that float over a hunk while the pointer is on it. Each has a key, so Tab passes them by. */
export function RowButtons({ actions }: { actions: RowActions }) {
  return (
    <div className="row-buttons">
      <div>
        {BUTTONS.map(
          ([name, label, title]) =>
            actions[name] && (
              <button
                key={name}
                tabIndex={-1}
                aria-label={label}
                title={title}
                onClick={(event) => event.detail < 2 && actions[name]?.()}
              />
            ),
        )}
      </div>
    </div>
  );
}
