import { LoaderCircle } from "lucide-react";
import { groupBy } from "../../protocol/collections.ts";
import { type SettingsState, settingEntries } from "../../protocol/settings.ts";
import { Message } from "../ui/Message.tsx";
import { Notice } from "../ui/Notice.tsx";
import { Sheet } from "../ui/Sheet.tsx";
import { SettingRow } from "./SettingRow.tsx";
import { useSettings } from "./settings.ts";
import { sectionOf } from "./wording.ts";
import "./settings.css";

const SECTIONS = [
  ...groupBy(
    settingEntries.map(([name]) => name),
    sectionOf,
  ),
];

export function SettingsSheet({ onClose }: { onClose(): void }) {
  const settings = useSettings((state) => state.settings);
  return (
    <Sheet
      title="Settings"
      summary={settings ? `Changes are saved at once, to ${settings.path}` : "Changes are saved at once."}
      className="settings"
      onClose={onClose}
    >
      {settings ? (
        <Form settings={settings} />
      ) : (
        <Notice role="status" icon={LoaderCircle} busy title="Reading…" />
      )}
    </Sheet>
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
      <div className="sheet-body">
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
