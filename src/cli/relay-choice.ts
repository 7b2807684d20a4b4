let chosen: string | null = null;

/** With `--relay`, all that a command asks goes to the Moorage there, and nothing is ever answered from here. */
export function chooseRelay(destination: string | undefined): void {
  chosen = destination ?? null;
}

export const chosenRelay = (): string | null => chosen;
