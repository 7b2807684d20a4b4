import { WebLinksAddon } from "@xterm/addon-web-links";
import { onMac } from "../../ui/platform.ts";
import { explainIfRemotePort } from "../port-forward.ts";
import type { Surface } from "./surface.ts";

export function enableLinks({ scope, terminal, host, machine }: Surface): void {
  function activate(event: MouseEvent, address: string) {
    // A plain click belongs to the program in the pane, or starts a selection.
    if (!(onMac ? event.metaKey : event.ctrlKey) || !/^https?:\/\//i.test(address)) return;
    if (!explainIfRemotePort(scope, machine, address)) window.open(address, "_blank", "noopener,noreferrer");
  }
  // A program can give a link any text, so the hint shows where it really leads.
  const hover = (_: MouseEvent, address: string) => {
    host.title = `${onMac ? "⌘" : "Ctrl"}-click to open ${address}`;
  };
  const leave = () => host.removeAttribute("title");
  terminal.options.linkHandler = { activate, hover, leave };
  terminal.loadAddon(new WebLinksAddon(activate, { hover, leave }));
}
