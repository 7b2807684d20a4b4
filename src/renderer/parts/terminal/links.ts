import { WebLinksAddon } from "@xterm/addon-web-links";
import type { FoundPath } from "../../../protocol/operations/editor.ts";
import { downloadFile } from "../../actions/download.ts";
import { openInEditor } from "../../actions/editor.ts";
import { onSupervisor } from "../../actions/on-supervisor.ts";
import { needsForward, openRemotePort, portOf } from "../../actions/ports.ts";
import { inDesktopShell, isPhone, onMac } from "../../ui/platform.ts";
import { mentionsAtCell } from "./cell-mentions.ts";
import { type Target, targetOfUrl } from "./mentions.ts";
import { createPathFinder } from "./path-finder.ts";
import { cellUnder, markOnHover } from "./path-hover.ts";
import type { Surface } from "./surface.ts";
import "./links.css";

const KEY = onMac ? "⌘" : "Ctrl";

type Link = { hint: string; open(click: MouseEvent): void };

function webLink({ scope, machine, nodeId }: Surface, address: string): Link | null {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return null;
  const url = new URL(address);
  // A program can give a link any text, so the hint shows where it really leads.
  const hint = `${KEY}-click to open ${address}`;
  if (!needsForward(scope, machine, url))
    return { hint, open: () => window.open(address, "_blank", "noopener,noreferrer") };
  const session = scope.supervisor.nodeOf(nodeId)?.session ?? null;
  return {
    hint: `${hint}\nThis forwards port ${portOf(url)} of ${scope.supervisor.nameOfMachine(machine)}.`,
    open: () => openRemotePort(scope, { machine, url, session }),
  };
}

function pathLink({ scope, machine }: Surface, { path, kind, line, column }: Target & FoundPath): Link {
  const mayDownload = kind === "file" && (scope.supervisor.isElsewhere(machine) || !inDesktopShell);
  const place = [path, line, column].filter(Boolean).join(":");
  const download = mayDownload ? `\n${KEY}-Shift-click to download it` : "";
  return {
    hint: `${KEY}-click to open ${place} in the editor${onSupervisor(scope)}${download}`,
    // A phone has no Shift, and no use for an editor on another machine.
    open: ({ shiftKey, ctrlKey, metaKey }) =>
      mayDownload && (shiftKey || (isPhone() && !ctrlKey && !metaKey))
        ? downloadFile(scope, machine, path)
        : openInEditor(scope, { machine, path, line, column }),
  };
}

/** Makes links of web addresses, and of the paths that exist. */
export function enableLinks(surface: Surface): void {
  const { scope, terminal, host, signal } = surface;
  const existing = createPathFinder(surface);
  /** The address that the pointer is on. Otherwise a click is for a path. */
  let pointed: string | null = null;

  /** A plain click belongs to the program in the pane, or starts a selection. A double click opens once. */
  const isAsking = ({ button, detail, metaKey, ctrlKey }: MouseEvent) =>
    button === 0 && detail < 2 && ((onMac ? metaKey : ctrlKey) || scope.heldCtrl.getState());

  function open(link: Link | null, click: MouseEvent) {
    if (!link || signal.aborted) return;
    scope.heldCtrl.setState(false);
    link.open(click);
  }

  async function fileLink(address: string) {
    const target = targetOfUrl(address);
    const found = await existing(target ? [target] : []);
    return found ? pathLink(surface, found) : null;
  }

  async function pathAt(cell: number) {
    const found = pointed === null ? await existing(mentionsAtCell(terminal, cell), cell) : null;
    return found && { ...found, ...pathLink(surface, found) };
  }

  async function activate(click: MouseEvent, address: string) {
    if (isAsking(click)) open(webLink(surface, address) ?? (await fileLink(address)), click);
  }
  async function hover(_: MouseEvent, address: string) {
    // xterm offers a link of any scheme, and the text of one that we do not open may be a path.
    pointed = /^(https?|file):/i.test(address) ? address : null;
    const link = webLink(surface, address) ?? (await fileLink(address));
    if (link && pointed === address) host.title = link.hint;
  }
  function leave() {
    pointed = null;
    host.removeAttribute("title");
  }
  terminal.options.linkHandler = { activate, hover, leave, allowNonHttpProtocols: true };
  terminal.loadAddon(new WebLinksAddon(activate, { hover, leave }));

  // Not xterm's activation, so that a click or a tap may come before the machine has answered.
  async function openPath(click: MouseEvent) {
    const cell = cellUnder(surface, click);
    if (cell !== null && isAsking(click) && !terminal.hasSelection()) open(await pathAt(cell), click);
  }
  host.addEventListener("mouseup", openPath, { capture: true, signal });
  markOnHover(surface, pathAt);
}
