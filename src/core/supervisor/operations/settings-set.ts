import type { Handler } from "../handler.ts";

export const settingsSet: Handler<"settings.set"> = ({ settings }, { name, value }) => {
  settings.set(name, value);
  return {};
};
