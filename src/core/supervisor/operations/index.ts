import type { OperationName } from "../../../protocol/operations.ts";
import type { Handler } from "../handler.ts";
import { folderComplete } from "./folder-complete.ts";
import { machineCheck } from "./machine-check.ts";
import { machineSweep } from "./machine-sweep.ts";
import { memoryRead } from "./memory-read.ts";
import { nodeCreate } from "./node-create.ts";
import { nodeMove } from "./node-move.ts";
import { nodeRename } from "./node-rename.ts";
import { nodeWake } from "./node-wake.ts";
import { noticeDismiss } from "./notice-dismiss.ts";
import { processesCpu } from "./processes-cpu.ts";
import { processesEnd } from "./processes-end.ts";
import { projectCreate } from "./project-create.ts";
import { projectDelete } from "./project-delete.ts";
import { projectUpdate } from "./project-update.ts";
import { sessionAdopt } from "./session-adopt.ts";
import { sessionEnd } from "./session-end.ts";
import { sessionFind } from "./session-find.ts";
import { sessionPreview } from "./session-preview.ts";
import { terminalAttach } from "./terminal-attach.ts";
import { workspaceWelcome } from "./workspace-welcome.ts";

export const handlers: { [Name in OperationName]: Handler<Name> } = {
  "folder.complete": folderComplete,
  "machine.check": machineCheck,
  "machine.sweep": machineSweep,
  "memory.read": memoryRead,
  "node.create": nodeCreate,
  "node.move": nodeMove,
  "node.rename": nodeRename,
  "node.wake": nodeWake,
  "notice.dismiss": noticeDismiss,
  "processes.cpu": processesCpu,
  "processes.end": processesEnd,
  "project.create": projectCreate,
  "project.delete": projectDelete,
  "project.update": projectUpdate,
  "session.adopt": sessionAdopt,
  "session.end": sessionEnd,
  "session.find": sessionFind,
  "session.preview": sessionPreview,
  "terminal.attach": terminalAttach,
  "workspace.welcome": workspaceWelcome,
};
