import { Unplug } from "lucide-react";
import { useState } from "react";
import { useStore } from "zustand";
import { groupBy } from "../../../protocol/collections.ts";
import { type SettingName, type SettingsState, settingEntries } from "../../../protocol/settings.ts";
import { useMayChange, useSupervisor } from "../../supervisor/context.ts";
import { Choice } from "../../ui/controls.tsx";
import { Message } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { Placeholder, Waiting } from "../../ui/Placeholder.tsx";
import { ScopeProvider, useScope } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";
import { SettingRow } from "./SettingRow.tsx";
import { sectionOf } from "./wording.ts";
import "./settings.css";

const NAMES = settingEntries.map(([name]) => name);
/** A window takes these from its own supervisor, whichever tab is in front. */
const OF_THE_WINDOW: SettingName[] = [
  "theme",
  "shortcuts",
  "editor",
  "terminal.fontFamily",
  "terminal.fontSize",
];

/** `from` is the scope that it was opened in. A relay's own settings can be changed with full access. */
export function SettingsSheet({ from, onClose }: { from: Scope; onClose(): void }) {
  const home = useScope();
  const { relay, connection } = from.supervisor;
  const isFull = useStore(connection, ({ access }) => access === "full");
  const [whose, setWhose] = useState(relay && isFull && connection.getState().client ? "relay" : "home");
  const scope = whose === "relay" ? from : home;
  const settings = useStore(scope.supervisor.settings);
  const where = scope.supervisor.relay ? ` on ${scope.supervisor.relay.destination}` : "";
  /** A field is saved as it is left, and one that is merely taken away is never left. */
  function close() {
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    onClose();
  }
  return (
    <Modal
      kind="sheet"
      title="Settings"
      summary={
        settings ? `Changes are saved at once, to ${settings.path}${where}` : "Changes are saved at once."
      }
      width={680}
      onClose={close}
    >
      {relay && (isFull || whose === "relay") && (
        <Choice
          label="Settings of"
          options={[
            ["relay", `Moorage on ${relay.destination}`],
            ["home", "This computer, with theme, font and editor"],
          ]}
          value={whose}
          onChange={setWhose}
        />
      )}
      <ScopeProvider key={whose} scope={scope}>
        <Body settings={settings} />
      </ScopeProvider>
    </Modal>
  );
}

function Body({ settings }: { settings: SettingsState | null }) {
  if (!useMayChange()) return <Placeholder icon={Unplug} title="Its settings cannot be reached just now" />;
  return settings ? <Form settings={settings} /> : <Waiting title="Reading…" />;
}

function Form({ settings }: { settings: SettingsState }) {
  const { broken, warnings } = settings;
  const shown = useSupervisor().relay ? NAMES.filter((name) => !OF_THE_WINDOW.includes(name)) : NAMES;
  return (
    <>
      {broken !== null && (
        <Message
          tone="failure"
          title={broken}
          details={["Until the file is mended, the reaper is paused and nothing can be changed here."]}
        />
      )}
      {warnings.length > 0 && (
        <Message tone="warning" title="Not everything was understood" details={warnings} />
      )}
      <div className="sheet-body column">
        {[...groupBy(shown, sectionOf)].map(([title, names]) => (
          <fieldset key={title} className="settings-section" disabled={broken !== null}>
            <legend>{title}</legend>
            {names.map((name) => (
              <SettingRow key={name} name={name} settings={settings} />
            ))}
          </fieldset>
        ))}
      </div>
    </>
  );
}
