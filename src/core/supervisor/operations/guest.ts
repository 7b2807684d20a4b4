import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"guest"> = {
  "guest.list": ({ guests }) => guests.list(),

  "guest.cutOff": ({ guests }, { key }) => guests.cutOff(key),

  "guest.admit": ({ guests }, { key }) => guests.admit(key),
};
