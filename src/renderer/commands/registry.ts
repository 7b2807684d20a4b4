import { useEffect, useRef } from "react";
import { create } from "zustand";
import type { CommandName } from "../../protocol/commands.ts";

type Handler = () => unknown;

/** What can be done just now. A command belongs to the component that offers it, and goes with it. */
export const useOffered = create<Partial<Record<CommandName, Handler>>>(() => ({}));

export const runCommand = (name: CommandName): void => void useOffered.getState()[name]?.();

/** Offers a command for as long as the component is mounted and has a handler for it. */
export function useCommand(name: CommandName | undefined, handler: Handler | false | undefined): void {
  const latest = useRef(handler);
  useEffect(() => {
    latest.current = handler;
  });

  const offered = Boolean(handler);
  useEffect(() => {
    if (!name || !offered) return;
    const run = () => (latest.current ? latest.current() : undefined);
    useOffered.setState({ [name]: run });
    return () => {
      if (useOffered.getState()[name] === run) useOffered.setState({ [name]: undefined });
    };
  }, [name, offered]);
}
