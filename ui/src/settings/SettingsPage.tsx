import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { backend } from "../backend";
import { Button, Select } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { useGrants, useHomePath, useSaveSettings, useSettings } from "../queries";
import { ZOOM_LEVELS } from "./useZoom";

const THEMES = [
  ["system", "Same as the system"],
  ["light", "Light"],
  ["dark", "Dark"],
] as const;

export function SettingsPage({ onHelp }: { onHelp: () => void }) {
  const { data: settings, error } = useSettings();
  const home = useHomePath().data;
  const save = useSaveSettings();
  const atLogin = useQuery({ queryKey: ["login"], queryFn: backend.startsAtLogin });
  const setAtLogin = useMutation({ mutationFn: (on: boolean) => backend.startAtLogin(on) });
  const grantsPaused = useGrants().data?.paused ?? false;
  const pauseGrants = useMutation({ mutationFn: backend.pauseGrants });
  const zoom = settings?.zoom ?? 100;
  const zooms = [...new Set([...ZOOM_LEVELS, zoom])].sort((a, b) => a - b);
  return (
    <Page>
      <header>
        <h1>Settings</h1>
        <Button onClick={onHelp}>Keyboard shortcuts</Button>
      </header>
      <ErrorNotice error={error ?? save.error ?? setAtLogin.error ?? atLogin.error ?? pauseGrants.error} />
      {settings && !error && (
        <div className="box">
          <Setting name="Theme" description="The colours of this window.">
            <Select
              value={settings.theme ?? "system"}
              options={THEMES}
              onChange={(theme) => save.mutate({ theme })}
            />
          </Setting>
          <Setting name="Zoom" description="The size of everything in this window.">
            <Select
              value={String(zoom)}
              options={zooms.map((each) => [String(each), `${each}%`])}
              onChange={(chosen) => save.mutate({ zoom: Number(chosen) })}
            />
          </Setting>
          <Setting
            name="Editor"
            description="The command that opens a file from a card, such as: code --goto {file}:{line}"
          >
            <CommandField value={settings.editor ?? ""} onSave={(editor) => save.mutate({ editor })} />
          </Setting>
          <Setting name="Terminal" description="The command that opens a terminal in a card's checkout.">
            <CommandField value={settings.terminal ?? ""} onSave={(terminal) => save.mutate({ terminal })} />
          </Setting>
          <Setting
            name="Start at login"
            description="In the tray, with no window. Checks, grants and notifications work only while Countersign runs."
          >
            <input
              type="checkbox"
              checked={atLogin.data ?? false}
              onChange={({ target }) => setAtLogin.mutate(target.checked)}
            />
          </Setting>
          <Setting
            name="Notifications"
            description="Tell me when a card waits, a check fails, a push goes wrong or a grant publishes."
          >
            <input
              type="checkbox"
              checked={settings.notifications}
              onChange={({ target }) => save.mutate({ notifications: target.checked })}
            />
          </Setting>
          <Setting
            name="Pause all grants"
            description="While this is on, nothing is pushed without your click."
          >
            <input
              type="checkbox"
              checked={grantsPaused}
              onChange={({ target }) => pauseGrants.mutate(target.checked)}
            />
          </Setting>
          <Setting
            name="Terminal approvals"
            description="Lets “countersign owner” approve, reject and link from a terminal. While this is on, any program that runs as you can do the same, and so can an agent with a shell."
          >
            <input
              type="checkbox"
              checked={settings.terminal_approvals}
              onChange={({ target }) => save.mutate({ terminal_approvals: target.checked })}
            />
          </Setting>
        </div>
      )}
      <p className="muted">
        Countersign keeps its history, its logs and these settings in <code>{home}</code>.
      </p>
    </Page>
  );
}

/** A field that saves when the owner leaves it or presses Enter, since every other setting is saved at once. */
function CommandField({ value, onSave }: { value: string; onSave: (command: string) => void }) {
  return (
    <input
      className="mono"
      style={{ flex: "0 1 240px" }}
      placeholder="The first one found"
      spellCheck={false}
      defaultValue={value}
      onBlur={({ target }) => target.value.trim() !== value && onSave(target.value.trim())}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
    />
  );
}

type SettingProps = { name: string; description: string; children: ReactNode };

function Setting({ name, description, children }: SettingProps) {
  return (
    <label className="box-row">
      <div>
        <strong>{name}</strong>
        <p className="muted">{description}</p>
      </div>
      {children}
    </label>
  );
}
