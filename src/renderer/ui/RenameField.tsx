import { type KeyboardEvent, useEffect, useRef } from "react";
import { TextField } from "./controls.tsx";

type Props = {
  label: string;
  name: string;
  maxLength: number;
  onRename(name: string): void;
  /** After Enter or Esc the focus needs a new home. After a click elsewhere it has one. */
  onClose(by: "key" | "blur"): void;
};

export function RenameField({ label, name, maxLength, onRename, onClose }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const closed = useRef(false);

  useEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);

  function close(typed: string, by: "key" | "blur") {
    if (closed.current) return;
    closed.current = true;
    const trimmed = typed.trim();
    if (trimmed !== "" && trimmed !== name) onRename(trimmed);
    onClose(by);
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (event.nativeEvent.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    close(event.key === "Enter" ? event.currentTarget.value : name, "key");
  }

  return (
    <TextField
      ref={field}
      className="inline nodrag"
      aria-label={label}
      defaultValue={name}
      maxLength={maxLength}
      onKeyDown={onKeyDown}
      onBlur={(event) => close(event.currentTarget.value, "blur")}
    />
  );
}
