import type { Handler } from "../handler.ts";

export const logList: Handler<"log.list"> = ({ log }, { limit, machine }) => ({
  events: log.list(limit, machine),
});
