import { labelOf, type Route } from "../machine/ssh/route.ts";
import type { Database } from "./sqlite.ts";

/** The SSH machines that have been reached, and the destination that led to each. */
export class Routes {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  all(): Route[] {
    return this.#database
      .prepare<[], Omit<Route, "label">>("SELECT id, destination FROM machines ORDER BY rowid")
      .all()
      .map((route) => ({ ...route, label: labelOf(route.destination) }));
  }

  save(route: Route): void {
    this.#database
      .prepare(
        "INSERT INTO machines VALUES (@id, @label, @destination) ON CONFLICT DO UPDATE SET destination = @destination",
      )
      .run(route);
  }
}
