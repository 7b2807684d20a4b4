/** The system's or SQLite's code for an error, such as `ENOENT` or `SQLITE_BUSY`. */
export const codeOf = (error: unknown): string =>
  error instanceof Error && "code" in error ? String(error.code) : "";
