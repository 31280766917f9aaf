import { Dialog } from "../components/Dialog";
import { Button } from "../components/Form";
import { KeyCaps } from "./KeyCaps";
import { SHORTCUT_GROUPS, useRegisteredShortcuts } from "./useShortcut";

/** Lists the keyboard shortcuts of everything that is on screen. */
export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  const shortcuts = useRegisteredShortcuts();
  const groups = SHORTCUT_GROUPS.map((name) => ({
    name,
    shortcuts: shortcuts.filter(({ group }) => group === name),
  })).filter((group) => group.shortcuts.length);
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {/* Focusable, so that a long list opens at its top and the keyboard can scroll it. */}
      <div className="help" role="group" aria-label="Shortcuts" tabIndex={0}>
        {groups.map(({ name, shortcuts }) => (
          <section key={name}>
            <h3>{name}</h3>
            <dl>
              {shortcuts.map(({ label, chords }) => (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    {chords.map((chord) => (
                      <KeyCaps key={chord} chord={chord} />
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <div className="buttons">
        <Button onClick={onClose}>Close</Button>
      </div>
    </Dialog>
  );
}
