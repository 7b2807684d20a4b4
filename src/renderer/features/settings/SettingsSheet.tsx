import { groupBy } from "../../../protocol/collections.ts";
import { type SettingsState, settingEntries } from "../../../protocol/settings.ts";
import { useSettings } from "../../supervisor/context.ts";
import { Message } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { Waiting } from "../../ui/Placeholder.tsx";
import { SettingRow } from "./SettingRow.tsx";
import { sectionOf } from "./wording.ts";
import "./settings.css";

const SECTIONS = [
  ...groupBy(
    settingEntries.map(([name]) => name),
    sectionOf,
  ),
];

export function SettingsSheet({ onClose }: { onClose(): void }) {
  const settings = useSettings();
  return (
    <Modal
      kind="sheet"
      title="Settings"
      summary={settings ? `Changes are saved at once, to ${settings.path}` : "Changes are saved at once."}
      width={680}
      onClose={onClose}
    >
      {settings ? <Form settings={settings} /> : <Waiting title="Reading…" />}
    </Modal>
  );
}

function Form({ settings }: { settings: SettingsState }) {
  const { broken, warnings } = settings;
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
        {SECTIONS.map(([title, names]) => (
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
