type Props<Value> = {
  label: string;
  options: [Value, string][];
  value: Value;
  onChange(value: Value): void;
};

export function Choice<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  return (
    <label className="choice">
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
