import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../../test/support/sandbox.ts";
import type { App } from "./desk.ts";

export async function collectGarbage({ electron, page }: App): Promise<void> {
  await page.evaluate("gc()");
  await electron.evaluate("gc()");
}

/** V8 goes on compiling for thousands of cycles, so the bytes of code are counted apart. */
function weigh(file: string) {
  const { snapshot, nodes } = JSON.parse(readFileSync(file, "utf8"));
  const fields: string[] = snapshot.meta.node_fields;
  const [type, size] = [fields.indexOf("type"), fields.indexOf("self_size")];
  const code = snapshot.meta.node_types[type].indexOf("code");
  const bytes = { code: 0, data: 0 };
  for (let at = 0; at < nodes.length; at += fields.length)
    bytes[nodes[at + type] === code ? "code" : "data"] += nodes[at + size];
  return bytes;
}

/** What a snapshot finds alive in each heap. The window's includes its DOM. */
export async function heapsOf({ electron }: App, profile: Sandbox) {
  const files = {
    supervisor: join(profile.root, "supervisor.heap"),
    window: join(profile.root, "window.heap"),
  };
  await electron.evaluate(async ({ BrowserWindow }, { supervisor, window }) => {
    await BrowserWindow.getAllWindows()[0].webContents.takeHeapSnapshot(window);
    process.getBuiltinModule("v8").writeHeapSnapshot(supervisor);
  }, files);
  return { supervisor: weigh(files.supervisor), window: weigh(files.window) };
}
