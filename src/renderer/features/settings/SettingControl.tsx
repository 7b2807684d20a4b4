import { useEffect, useState } from "react";
import { z } from "zod";
import { SETTINGS, type SettingName } from "../../../protocol/settings.ts";
import { Toggle } from "../../ui/Toggle.tsx";
import { capitalised, wordingOf } from "./wording.ts";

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
export function SettingControl(props: Props) {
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
    <input
      id={id}
      className="text-field figure"
      value={draft ?? String(value ?? "")}
      placeholder={wordingOf(name).unset ?? String(SETTINGS[name].fallback ?? "")}
      disabled={disabled}
      spellCheck={false}
      aria-invalid={refused}
      onChange={({ target }) => setDraft(target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => key === "Enter" && commit()}
    />
  );
}
