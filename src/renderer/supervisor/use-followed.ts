import { useEffect, useState } from "react";
import type { InputOf, OperationName, ReplyOf } from "../../protocol/operations.ts";
import { useLatest } from "../ui/use-latest.ts";
import { useSupervisor } from "./context.ts";

/**
 * As `useRead`, for an operation whose progress is its answer so far. It is stopped once nobody wants the answer, and
 * not begun before its input has rested for `restMs`. Until then, the reply to an earlier input stays, and `isStale`.
 */
export function useFollowed<Name extends OperationName>(name: Name, input: InputOf<Name> | null, restMs = 0) {
  const { call } = useSupervisor();
  const latest = useLatest();
  const key = JSON.stringify(input);
  const [last, setLast] = useState<{ key: string; reply: ReplyOf<Name> } | null>(null);
  const [reading, setReading] = useState(input !== null);

  async function read(asked: InputOf<Name>, signal: AbortSignal) {
    const show = (reply: ReplyOf<Name>) => signal.aborted || setLast({ key, reply });
    show(await call(name, asked, { signal, onProgress: (part) => show({ ok: true, ...part }) }));
    if (!signal.aborted) setReading(false);
  }

  useEffect(() => {
    const signal = latest.begin();
    setReading(input !== null);
    if (!input) return setLast(null);
    const timer = setTimeout(() => read(input, signal), restMs);
    return () => clearTimeout(timer);
  }, [call, name, key]);

  async function readAgain(changes: Partial<InputOf<Name>>) {
    if (!input) return;
    setReading(true);
    await read({ ...input, ...changes }, latest.begin());
  }

  return { reply: last?.reply ?? null, isStale: last?.key !== key, reading, readAgain };
}
