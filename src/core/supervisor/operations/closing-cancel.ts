import type { Handler } from "../handler.ts";

export const closingCancel: Handler<"closing.cancel"> = ({ finishing }, { sessions }) => {
  finishing.unmark(sessions.map(({ life }) => life));
  return {};
};
