import { CircleAlert, Lock, RotateCcw } from "lucide-react";
import { useEffect, useId, useState } from "react";
import { quote } from "shell-quote";
import { z } from "zod";
import { lineOfWords } from "../../../protocol/editor-command.ts";
import { SETTINGS, type SettingName, type SettingsState } from "../../../protocol/settings.ts";
import { useSupervisor } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { TextField, Toggle } from "../../ui/controls.tsx";
import { reportOnFailure } from "../../ui/Message.tsx";
import { useLatest } from "../../ui/use-latest.ts";
import { useScope, useScopes } from "../../window/context.tsx";
import { AgentList, ReaperMachines, SetUpList } from "./list-controls.tsx";
import { capitalised, wordingOf } from "./wording.ts";

export function SettingRow({ name, settings }: { name: SettingName; settings: SettingsState }) {
  const { call } = useSupervisor();
  const scopes = useScopes(({ all }) => all);
  const onShowShortcuts = () =>
    scopes.find(({ sheet }) => sheet.getState())?.sheet.show({ kind: "shortcuts" });
  const { toasts } = useScope();
  const [gone] = useState(useLatest().begin);
  const id = useId();
  const [failure, setFailure] = useState<string | null>(null);
  const { label, hint, unit } = wordingOf(name);
  const { schema, wants, fallback } = SETTINGS[name];
  const value = settings.values[name];
  const variable = settings.overridden[name];
  const changed = JSON.stringify(value) !== JSON.stringify(fallback);

  /** Undefined goes back to the default. */
  async function save(given: unknown): Promise<boolean> {
    const reply = await (schema.optional().safeParse(given).success
      ? call("profile.setSetting", { name, value: given })
      : { ok: false as const, reason: `It must be ${wants}.` });
    setFailure(reply.ok ? null : `Not saved. ${reply.reason}`);
    if (!reply.ok && gone.aborted) toasts.show(reportOnFailure(`“${label}” was not saved`, reply));
    return reply.ok;
  }

  return (
    <div className="setting row">
      <div className="setting-text">
        <label htmlFor={id} title={name}>
          {label}
        </label>
        {hint && <p className="muted">{hint}</p>}
        {variable && (
          <p className="setting-remark row warning">
            <Lock /> Set by {variable} in the environment
          </p>
        )}
        {failure && (
          <p className="setting-remark row failure" role="alert">
            <CircleAlert /> {failure}
          </p>
        )}
      </div>
      {name === "agents" && <AgentList id={id} agents={settings.values.agents} onSave={save} />}
      {name === "reaper.machines" && <ReaperMachines entries={settings.values[name]} onSave={save} />}
      {name === "worktree.setup" && <SetUpList id={id} entries={settings.values[name]} onSave={save} />}
      {name === "shortcuts" && (
        <Button id={id} onClick={onShowShortcuts}>
          Change…
        </Button>
      )}
      {!Array.isArray(fallback) && name !== "shortcuts" && (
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

type Props = {
  id: string;
  name: SettingName;
  value: unknown;
  disabled: boolean;
  onSave(value: unknown): Promise<boolean>;
};

const wordsOf = (schema: z.ZodType): string[] | null =>
  schema instanceof z.ZodPipe && schema.out instanceof z.ZodEnum ? schema.out.options.map(String) : null;

/** The control follows from the setting's declaration: a switch, a list of words, or a text. */
function SettingControl(props: Props) {
  const { id, name, value, disabled, onSave } = props;
  if (typeof value === "boolean") return <Toggle id={id} on={value} disabled={disabled} onChange={onSave} />;
  const words = wordsOf(SETTINGS[name].schema);
  if (!words) return <TextControl {...props} />;
  return (
    <select id={id} value={String(value)} disabled={disabled} onChange={({ target }) => onSave(target.value)}>
      {words.map((word) => (
        <option key={word} value={word}>
          {capitalised(word)}
        </option>
      ))}
    </select>
  );
}

function TextControl({ id, name, value, disabled, onSave }: Props) {
  const [draft, setDraft] = useState<string | null>(null);
  const [refused, setRefused] = useState(false);

  // No shell reads the editor's line, so its braces need no escapes.
  const join = name === "editor" ? lineOfWords : quote;

  // A reset, or an edit of the file, replaces what was typed.
  useEffect(() => {
    setDraft(null);
    setRefused(false);
  }, [value]);

  async function commit() {
    if (draft === null) return;
    const saved = await onSave(draft.trim() || undefined);
    setRefused(!saved);
    if (saved) setDraft(null);
  }

  return (
    <TextField
      id={id}
      className="figure"
      value={draft ?? (Array.isArray(value) ? join(value) : String(value ?? ""))}
      placeholder={wordingOf(name).unset ?? String(SETTINGS[name].fallback ?? "")}
      disabled={disabled}
      aria-invalid={refused}
      onChange={setDraft}
      onBlur={commit}
      onKeyDown={({ key }) => key === "Enter" && commit()}
    />
  );
}
