import type { Notice } from "../../protocol/notices.ts";
import type { Core } from "../supervisor/core.ts";
import { NODETERM_WARNING, nodetermFolders } from "./nodeterm.ts";

const dismissal = (id: string) => `dismissed:${id}`;

export function currentNotices({ layout, environment }: Core): Notice[] {
  const notices: Notice[] = [];
  if (nodetermFolders(environment).length > 0)
    notices.push({ id: "nodeterm", title: "nodeterm is installed", text: NODETERM_WARNING });
  return notices.filter(({ id }) => !layout.meta(dismissal(id)));
}

export function dismissNotice(core: Core, id: string): void {
  if (currentNotices(core).some((notice) => notice.id === id)) core.layout.setMeta(dismissal(id), "yes");
}
