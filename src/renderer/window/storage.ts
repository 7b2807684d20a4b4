import type { StateStorage } from "zustand/middleware";

/** The desktop app numbers its windows, and says which of them it has opened again after a quit. */
const shell = new URLSearchParams(location.search);
const lasting = (name: string) => `window ${shell.get("slot")} ${name}`;

/** Outlasts a reload of this window, whatever others do, and in the desktop app also a quit. */
export const ownStorage = {
  getItem: (name) =>
    sessionStorage.getItem(name) ?? (shell.has("reopened") ? localStorage.getItem(lasting(name)) : null),
  setItem(name, value) {
    sessionStorage.setItem(name, value);
    if (shell.has("slot")) localStorage.setItem(lasting(name), value);
  },
  removeItem(name) {
    sessionStorage.removeItem(name);
    localStorage.removeItem(lasting(name));
  },
} satisfies StateStorage;

/** The same, and a new window begins with what any window stored last. */
export const windowStorage: StateStorage = {
  getItem(name) {
    const value = ownStorage.getItem(name) ?? localStorage.getItem(name);
    if (value !== null) ownStorage.setItem(name, value);
    return value;
  },
  setItem(name, value) {
    for (const storage of [ownStorage, localStorage]) storage.setItem(name, value);
  },
  removeItem(name) {
    for (const storage of [ownStorage, localStorage]) storage.removeItem(name);
  },
};
