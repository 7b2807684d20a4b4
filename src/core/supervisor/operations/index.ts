import type { OperationName } from "../../../protocol/operations.ts";
import type { Handler } from "../handler.ts";
import { agentForecast } from "./agent-forecast.ts";
import { agentsInstalled } from "./agents-installed.ts";
import { closingCancel } from "./closing-cancel.ts";
import { closingPlan } from "./closing-plan.ts";
import { closingRun } from "./closing-run.ts";
import { conversationResume } from "./conversation-resume.ts";
import { conversationsList } from "./conversations-list.ts";
import { folderComplete } from "./folder-complete.ts";
import { freePlan } from "./free-plan.ts";
import { historyRead } from "./history-read.ts";
import { logList } from "./log-list.ts";
import { machineAliases } from "./machine-aliases.ts";
import { machineCheck } from "./machine-check.ts";
import { machineConnect } from "./machine-connect.ts";
import { machineDisconnect } from "./machine-disconnect.ts";
import { machineFind } from "./machine-find.ts";
import { machineForget } from "./machine-forget.ts";
import { machineList } from "./machine-list.ts";
import { machineRisk } from "./machine-risk.ts";
import { machineSelfTest } from "./machine-self-test.ts";
import { machineStatus } from "./machine-status.ts";
import { machineSweep } from "./machine-sweep.ts";
import { memoryRead } from "./memory-read.ts";
import { nodeCreate } from "./node-create.ts";
import { nodeFind } from "./node-find.ts";
import { nodeMove } from "./node-move.ts";
import { nodePin } from "./node-pin.ts";
import { nodeRename } from "./node-rename.ts";
import { nodeScreen } from "./node-screen.ts";
import { nodeWake } from "./node-wake.ts";
import { nodesSearch } from "./nodes-search.ts";
import { nodesWake } from "./nodes-wake.ts";
import { noticeDismiss } from "./notice-dismiss.ts";
import { offerAccept } from "./offer-accept.ts";
import { processPause } from "./process-pause.ts";
import { processesCpu } from "./processes-cpu.ts";
import { processesEnd } from "./processes-end.ts";
import { profileList } from "./profile-list.ts";
import { profileTake } from "./profile-take.ts";
import { projectCreate } from "./project-create.ts";
import { projectDelete } from "./project-delete.ts";
import { projectUpdate } from "./project-update.ts";
import { questionAnswer } from "./question-answer.ts";
import { reaperRun } from "./reaper-run.ts";
import { reaperVerdicts } from "./reaper-verdicts.ts";
import { sessionAdopt } from "./session-adopt.ts";
import { sessionEnd } from "./session-end.ts";
import { sessionFind } from "./session-find.ts";
import { sessionFocus } from "./session-focus.ts";
import { sessionPreview } from "./session-preview.ts";
import { sessionSend } from "./session-send.ts";
import { sessionSleep } from "./session-sleep.ts";
import { settingsSet } from "./settings-set.ts";
import { terminalAttach } from "./terminal-attach.ts";
import { windowReport } from "./window-report.ts";
import { workspaceWelcome } from "./workspace-welcome.ts";

export const handlers: { [Name in OperationName]: Handler<Name> } = {
  "agent.forecast": agentForecast,
  "agents.installed": agentsInstalled,
  "closing.cancel": closingCancel,
  "closing.plan": closingPlan,
  "closing.run": closingRun,
  "conversation.resume": conversationResume,
  "conversations.list": conversationsList,
  "folder.complete": folderComplete,
  "free.plan": freePlan,
  "history.read": historyRead,
  "log.list": logList,
  "machine.aliases": machineAliases,
  "machine.check": machineCheck,
  "machine.connect": machineConnect,
  "machine.disconnect": machineDisconnect,
  "machine.find": machineFind,
  "machine.forget": machineForget,
  "machine.list": machineList,
  "machine.selfTest": machineSelfTest,
  "machine.status": machineStatus,
  "machine.sweep": machineSweep,
  "memory.read": memoryRead,
  "node.create": nodeCreate,
  "node.find": nodeFind,
  "node.move": nodeMove,
  "node.pin": nodePin,
  "node.rename": nodeRename,
  "node.screen": nodeScreen,
  "node.wake": nodeWake,
  "nodes.search": nodesSearch,
  "nodes.wake": nodesWake,
  "notice.dismiss": noticeDismiss,
  "machine.risk": machineRisk,
  "offer.accept": offerAccept,
  "process.pause": processPause,
  "processes.cpu": processesCpu,
  "processes.end": processesEnd,
  "profile.list": profileList,
  "profile.take": profileTake,
  "project.create": projectCreate,
  "project.delete": projectDelete,
  "project.update": projectUpdate,
  "question.answer": questionAnswer,
  "reaper.run": reaperRun,
  "reaper.verdicts": reaperVerdicts,
  "session.adopt": sessionAdopt,
  "session.end": sessionEnd,
  "session.find": sessionFind,
  "session.focus": sessionFocus,
  "session.preview": sessionPreview,
  "session.send": sessionSend,
  "session.sleep": sessionSleep,
  "settings.set": settingsSet,
  "terminal.attach": terminalAttach,
  "window.report": windowReport,
  "workspace.welcome": workspaceWelcome,
};
