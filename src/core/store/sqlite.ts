import type BetterSqlite3 from "better-sqlite3";
import { nodeRequire } from "../support/files.ts";

export type Database = BetterSqlite3.Database;

export function openSqlite(path: string | Buffer, options: BetterSqlite3.Options): Database {
  // better-sqlite3 13 needs N-API 10, and crashes Node 20 instead of saying so.
  const name = Number(process.versions.napi) >= 10 ? "better-sqlite3" : "better-sqlite3-node20";
  let Sqlite: typeof BetterSqlite3;
  try {
    Sqlite = nodeRequire(name);
  } catch (cause) {
    throw new Error(
      `${name} is not installed. On Node 20 it is compiled, which needs python3, make and g++: install those or Node 22, and install Moorage again.`,
      { cause },
    );
  }
  // The library reads this as it opens its first database, and takes a name such as file:…?immutable=1 only then.
  const { SQLITE_USE_URI: before } = process.env;
  process.env.SQLITE_USE_URI = "1";
  try {
    return new Sqlite(path, options);
  } finally {
    if (before === undefined) delete process.env.SQLITE_USE_URI;
    else process.env.SQLITE_USE_URI = before;
  }
}
