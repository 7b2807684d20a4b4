import { getEventListeners, setMaxListeners } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createStore } from "zustand";
import type { ChannelListener } from "../../src/protocol/channel.ts";

vi.mock("zustand", { spy: true });
// A browser has no such limit, and a scope follows more than ten stores until its one signal aborts.
setMaxListeners(50);

beforeEach(
  () => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] }),
);
afterEach(() => void vi.useRealTimers().unstubAllGlobals());

// There is no `window` or `document` here, so a module that listens to either fails to load.
test("importing the renderer's modules starts nothing", async () => {
  // xterm listens to the display as it loads, which is not ours to change.
  await import("@xterm/xterm");
  const started = vi.fn();
  vi.stubGlobal("navigator", { userAgent: "", platform: "" });
  vi.stubGlobal("location", { protocol: "http:" });
  vi.stubGlobal("visualViewport", { addEventListener: started });
  vi.stubGlobal("matchMedia", () => ({ addEventListener: started }));
  for (const name of ["WebSocket", "fetch", "addEventListener"]) vi.stubGlobal(name, started);

  // Every folder, and so all but `main.tsx`, whose job it is to start things.
  const modules = Object.values(import.meta.glob("../../src/renderer/*/**/*.{ts,tsx}"));
  await Promise.all(modules.map((load) => load()));

  expect(modules.length).toBeGreaterThan(100);
  expect(started).not.toHaveBeenCalled();
  expect(createStore).not.toHaveBeenCalled();
  expect(vi.getTimerCount()).toBe(0);
});

test.each(["unanswered", "connected", "waiting to retry"])(
  "a supervisor that is closed while %s leaves no channel or timer",
  async (state) => {
    vi.stubGlobal("localStorage", {});
    const { createSupervisor } = await import("../../src/renderer/supervisor/supervisor.ts");
    const open = new Set<ChannelListener>();
    const hangUp = () => {
      for (const listener of open) listener.close();
      open.clear();
    };
    const supervisor = createSupervisor({
      open: () => ({ send() {}, listen: (listener) => void open.add(listener), close: hangUp }),
    });
    if (state !== "unanswered") for (const listener of open) listener.message('{"type":"welcome"}');
    await vi.advanceTimersByTimeAsync(0);
    if (state === "waiting to retry") hangUp();
    await vi.advanceTimersByTimeAsync(0);
    expect(open.size + vi.getTimerCount()).toBeGreaterThan(0);

    supervisor.close();
    await vi.advanceTimersByTimeAsync(0);
    expect([open.size, vi.getTimerCount()]).toEqual([0, 0]);
    expect(await supervisor.call("machine.list", {})).toMatchObject({ ok: false });
  },
);

test("a window and its scope, once closed, leave no listener or timer and decline what was asked", async () => {
  const page = Object.assign(new EventTarget(), {
    localStorage: { getItem: () => null },
    documentElement: { dataset: {} },
  });
  for (const name of ["window", "document"]) vi.stubGlobal(name, page);
  vi.stubGlobal("matchMedia", () => page);
  vi.stubGlobal("localStorage", page.localStorage);
  const disconnect = vi.fn();
  vi.stubGlobal(
    "IntersectionObserver",
    class {
      disconnect = disconnect;
    },
  );
  vi.stubGlobal("navigator", { userAgent: "" });
  vi.stubGlobal("location", { protocol: "http:" });
  const { createSupervisor } = await import("../../src/renderer/supervisor/supervisor.ts");
  const { createWindow } = await import("../../src/renderer/window/window.ts");
  const { createScope } = await import("../../src/renderer/window/scope.ts");
  const listen = vi.spyOn(page, "addEventListener");
  const listeners = () => listen.mock.calls.flatMap(([type]) => getEventListeners(page, type));

  const supervisor = createSupervisor({ open: () => ({ send() {}, listen() {}, close() {} }) });
  const appWindow = createWindow(supervisor.settings);
  const scope = createScope(appWindow, supervisor);
  scope.toasts.show({ tone: "success", title: "Done." });
  const answer = scope.confirmation.ask({ about: "risk", title: "Sure?", summary: "", action: "Yes" });
  expect(listeners()).not.toEqual([]);

  for (const each of [scope, appWindow, supervisor]) each.close();
  expect(listeners()).toEqual([]);
  expect(vi.getTimerCount()).toBe(0);
  expect(disconnect).toHaveBeenCalled();
  expect(await answer).toBeNull();
});
