import { parseJobMarks, parseMarkers } from "../markers.ts";
import type { ProcessRow } from "../snapshot.ts";
import type { Command } from "./kernel-commands.ts";
import { nameOf, type PsRow } from "./parse.ts";

type Learnt = Pick<ProcessRow, "name" | "argv" | "argvDoubt" | "markers" | "jobMarks">;

/** It changes when the process runs another program, or gives itself a title. */
const keyOf = ({ pid, start, argv }: PsRow) => `${pid} ${start} ${argv.join(" ")}`;

/** What a closer look has added to the rows of `ps`, so that each process gets only one. */
export class CommandMemory {
  #known = new Map<string, Learnt & { fromKernel: boolean }>();

  /** With `fromKernel`, those count too of which only `ps -E` has told. */
  unknown(rows: PsRow[], fromKernel: boolean): PsRow[] {
    return rows.filter((row) => {
      const known = this.#known.get(keyOf(row));
      return !known || (fromKernel && !known.fromKernel);
    });
  }

  learn(rows: PsRow[], commands: Map<number, Command>, fromKernel: boolean): void {
    for (const row of rows) {
      const command = commands.get(row.pid);
      const { argv, argvDoubt } = command ?? row;
      const markers = command ? parseMarkers(command.variable) : null;
      const jobMarks = command && parseJobMarks(command.variable);
      this.#known.set(keyOf(row), { name: nameOf(argv), argv, argvDoubt, markers, jobMarks, fromKernel });
    }
  }

  recall(row: PsRow): PsRow {
    const known = this.#known.get(keyOf(row));
    if (!known) return row;
    const { fromKernel, ...learnt } = known;
    return { ...row, ...learnt };
  }

  keepOnly(table: PsRow[]): void {
    const running = new Set(table.map(keyOf));
    for (const key of this.#known.keys()) if (!running.has(key)) this.#known.delete(key);
  }
}
