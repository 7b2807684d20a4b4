import { CircleAlert, Lock, RotateCcw } from "lucide-react";
import { useId, useState } from "react";
import { SETTINGS, type SettingName, type SettingsState } from "../../../protocol/settings.ts";
import { useSupervisor } from "../../supervisor/context.ts";
import { IconButton } from "../../ui/Button.tsx";
import { AgentList } from "./AgentList.tsx";
import { ReaperMachines } from "./ReaperMachines.tsx";
import { SettingControl } from "./SettingControl.tsx";
import { wordingOf } from "./wording.ts";

export function SettingRow({ name, settings }: { name: SettingName; settings: SettingsState }) {
  const { call } = useSupervisor();
  const id = useId();
  const [failure, setFailure] = useState<string | null>(null);
  const { label, hint, unit } = wordingOf(name);
  const { schema, wants, fallback } = SETTINGS[name];
  const value = settings.values[name];
  const variable = settings.overridden[name];
  const changed = JSON.stringify(value) !== JSON.stringify(fallback);

  /** Undefined goes back to the default. */
  async function save(given: unknown): Promise<boolean> {
    if (!schema.optional().safeParse(given).success) {
      setFailure(`Not saved: it must be ${wants}.`);
      return false;
    }
    const reply = await call("settings.set", { name, value: given });
    setFailure(reply.ok ? null : `Not saved: ${reply.reason}`);
    return reply.ok;
  }

  return (
    <div className="setting">
      <div className="setting-text">
        <label htmlFor={id} title={name}>
          {label}
        </label>
        {hint && <p className="muted">{hint}</p>}
        {variable && (
          <p className="setting-remark warning">
            <Lock /> Set by {variable} in the environment
          </p>
        )}
        {failure && (
          <p className="setting-remark failure" role="alert">
            <CircleAlert /> {failure}
          </p>
        )}
      </div>
      {name === "agents" && <AgentList id={id} agents={settings.values.agents} onSave={save} />}
      {name === "reaper.machines" && <ReaperMachines entries={settings.values[name]} onSave={save} />}
      {!Array.isArray(value) && (
        <>
          {changed && !variable && (
            <IconButton icon={RotateCcw} label={`Reset ${label}`} onClick={() => save(undefined)} />
          )}
          <div className="setting-control">
            <SettingControl id={id} name={name} value={value} disabled={Boolean(variable)} onSave={save} />
            {unit && <span className="setting-unit muted">{unit}</span>}
          </div>
        </>
      )}
    </div>
  );
}
