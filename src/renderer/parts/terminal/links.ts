import { WebLinksAddon } from "@xterm/addon-web-links";
import { onMac } from "../../ui/platform.ts";
import type { Scope } from "../../window/scope.ts";
import { explainIfRemotePort } from "../port-forward.ts";
import type { Surface } from "./surface.ts";

/** A plain click belongs to the program in the pane, or starts a selection. */
function open(scope: Scope, event: MouseEvent, address: string, machine: string): void {
  const modified = onMac ? event.metaKey : event.ctrlKey;
  if (!modified || !/^https?:\/\//i.test(address)) return;
  if (!explainIfRemotePort(scope, machine, address)) window.open(address, "_blank", "noopener,noreferrer");
}

export function enableLinks({ scope, terminal, host, machine }: Surface): void {
  const activate = (event: MouseEvent, address: string) => open(scope, event, address, machine);
  // A program can give a link any text, so the hint shows where it really leads.
  const hover = (_: MouseEvent, address: string) => {
    host.title = `${onMac ? "⌘" : "Ctrl"}-click to open ${address}`;
  };
  const leave = () => host.removeAttribute("title");
  terminal.options.linkHandler = { activate, hover, leave };
  terminal.loadAddon(new WebLinksAddon(activate, { hover, leave }));
}
