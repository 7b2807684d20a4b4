import { WHOLE_MACHINE } from "../../store/history.ts";
import type { Handler } from "../handler.ts";

export const historyRead: Handler<"history.read"> = ({ history }, { machine, since }) => {
  const series = history.read(machine, since);
  return {
    used: series.find(({ name }) => name === WHOLE_MACHINE)?.points ?? [],
    sessions: series.filter(({ name }) => name !== WHOLE_MACHINE),
  };
};
