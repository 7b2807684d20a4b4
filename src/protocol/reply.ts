export type Failure = { ok: false; reason: string };

/** Anything that can fail says so with a sentence for people. It never stands in a zero or an empty list. */
export type Reply<Value = object> = ({ ok: true } & Value) | Failure;

export const failure = (reason: string): Failure => ({ ok: false, reason });

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function unwrap<Success extends { ok: true }>(reply: Success | Failure): Success {
  if (!reply.ok) throw new Error(reply.reason);
  return reply;
}

export async function attempt<Value extends object>(
  work: () => Value | Promise<Value>,
): Promise<Reply<Value>> {
  try {
    return { ok: true, ...(await work()) };
  } catch (error) {
    return failure(reasonOf(error));
  }
}

/** The system's or SQLite's code for an error, such as `ENOENT` or `SQLITE_BUSY`. */
export const codeOf = (error: unknown): string =>
  error instanceof Error && "code" in error ? String(error.code) : "";
