import { onTestFinished } from "vitest";
import { Sandbox } from "../support/sandbox.ts";
import { type Edition, launch } from "../support/windows.ts";

/** Cleared away after the windows that were opened on it. */
export function newSandbox(): Sandbox {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.dispose());
  return sandbox;
}

/** The whole product on real tmux, at its first start. */
export async function startApp(edition: Edition) {
  const sandbox = newSandbox();
  const window = await launch(edition, sandbox);
  return {
    ...window,
    sandbox,
    async crashAndRestart() {
      await window.crash();
      return (await launch(edition, sandbox)).page;
    },
  };
}
