import { Switch } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { isPhone } from "./platform.ts";
import "./switch.css";

type ChoiceProps<Value> = {
  label: string;
  options: [Value, string][];
  value: Value;
  onChange(value: Value): void;
};

export function Choice<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>) {
  return (
    <label className="choice row">
      {label}
      <select value={value} onChange={({ target }) => onChange(options[target.selectedIndex]?.[0] ?? value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

type ToggleProps = { id: string; on: boolean; disabled?: boolean; onChange(on: boolean): void };

export function Toggle({ id, on, disabled, onChange }: ToggleProps) {
  return (
    <Switch.Root id={id} className="switch" checked={on} disabled={disabled} onCheckedChange={onChange}>
      <Switch.Thumb />
    </Switch.Root>
  );
}

type TextProps = Omit<ComponentProps<"input">, "onChange"> & {
  label?: ReactNode;
  labelClass?: string;
  onChange?(text: string): void;
};

/** For names, paths and figures, which no spell checker knows. */
export function TextField({ label, labelClass = "field", className = "", onChange, ...rest }: TextProps) {
  const input = (
    <input
      className={`text-field ${className}`}
      spellCheck={false}
      onChange={({ target }) => onChange?.(target.value)}
      {...rest}
    />
  );
  if (!label) return input;
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: it holds the input
    <label className={labelClass}>
      {label}
      {input}
    </label>
  );
}

type PromptProps = Omit<ComponentProps<"textarea">, "onChange"> & {
  onChange(text: string): unknown;
  onSend(): unknown;
};

/** Enter sends, and Shift+Enter begins a new line. A phone has no such key, and a button for sending. */
export function PromptField({ onChange, onSend, ...rest }: PromptProps) {
  return (
    <textarea
      className="text-field prompt-field"
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || isPhone()) return;
        event.preventDefault();
        if (!event.repeat) onSend();
      }}
      {...rest}
    />
  );
}
