import { useRef } from "react";
import { ariaShortcut, keyLabels } from "../keys/chord";
import { useShortcut } from "../keys/useShortcut";

const CHORD = "Mod+K";

type Props = {
  value: string;
  onChange: (value: string) => void;
  onEnter: () => void;
  /** Called with true when the shortcut starts a search, and with false when Escape cancels it. */
  onActiveChange: (active: boolean) => void;
};

export function InboxSearch({ value, onChange, onEnter, onActiveChange }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useShortcut({ keys: CHORD, label: "Search the cards", group: "Inbox", whileTyping: true }, () => {
    onActiveChange(true);
    input.current?.focus();
    input.current?.select();
  });
  return (
    <div className="search" role="search">
      <input
        ref={input}
        aria-label="Search"
        aria-keyshortcuts={ariaShortcut(CHORD)}
        placeholder="Search"
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
          // Leave the field, so that single-letter shortcuts work again.
          event.preventDefault();
          event.currentTarget.blur();
          if (event.key === "Enter") {
            onEnter();
          } else {
            onChange("");
            onActiveChange(false);
          }
        }}
      />
      <kbd aria-hidden>{keyLabels(CHORD).join(" ")}</kbd>
    </div>
  );
}
