import { useEffect, useState } from "react";
import type { InputOf, OperationName, ReplyOf } from "../../protocol/operations.ts";
import { useLatest } from "../ui/use-latest.ts";
import { useSupervisor } from "./context.ts";

/**
 * Reads on mounting and whenever the input changes, unless it is null. `asked` is what the reply answers.
 * `afresh` is added to the input on `refresh`, to get past a cache of the supervisor's.
 */
export function useRead<Name extends OperationName>(
  name: Name,
  input: InputOf<Name> | null,
  afresh?: Partial<InputOf<Name>>,
) {
  const { call } = useSupervisor();
  const latest = useLatest();
  const [last, setLast] = useState<{ reply: ReplyOf<Name>; asked: InputOf<Name> } | null>(null);
  const [reading, setReading] = useState(true);

  async function read(asked: InputOf<Name> | null) {
    const stale = latest.begin();
    setReading(true);
    const fresh = asked && { reply: await call(name, asked), asked };
    if (stale.aborted) return;
    setLast(fresh);
    setReading(false);
  }

  useEffect(() => void read(input), [call, name, JSON.stringify(input)]);

  return {
    reply: last?.reply ?? null,
    asked: last?.asked,
    reading,
    refresh: () => read(input && { ...input, ...afresh }),
  };
}
