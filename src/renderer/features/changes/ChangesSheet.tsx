import { FileCheck, RefreshCw } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import type { ChangedFile } from "../../../protocol/changes.ts";
import { plural } from "../../../protocol/format.ts";
import { sizeOf, whyUndrawn } from "../../../protocol/task-text.ts";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { ChangeFigure } from "../../parts/figures.tsx";
import { useNames, useNodeStatus, useWorkspace } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { FailureMessage, Message } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { Placeholder, Waiting } from "../../ui/Placeholder.tsx";
import { type Comments, type Source, useComments } from "./comments.ts";
import "./changes.css";

const FileDiff = lazy(() => import("./FileDiff.tsx"));

const FILES_AT_ONCE = 200;
const OPEN_AT_FIRST = { files: 20, lines: 1500 };

export function ChangesSheet({ nodeId, onClose }: { nodeId: string; onClose(): void }) {
  const current = useWorkspace(({ nodes }) => nodes.find(({ id }) => id === nodeId));
  // What is being written stays in view if the node ends meanwhile.
  const [first] = useState(current);
  const node = current ?? first;
  return node && <Changes node={node} onClose={onClose} />;
}

function openAtFirst(files: ChangedFile[]): Set<ChangedFile> {
  const open: ChangedFile[] = [];
  for (const file of files.slice(0, OPEN_AT_FIRST.files)) {
    const { added, removed } = sizeOf([...open, file]);
    if (added + removed <= OPEN_AT_FIRST.lines) open.push(file);
  }
  return new Set(open);
}

function Changes({ node, onClose }: { node: CanvasNode; onClose(): void }) {
  const { reply, reading, refresh } = useRead("changes.list", { nodeId: node.id });
  const isShared = !useNodeStatus(node.id)?.worktree;
  const [name, comments] = [useNames().of(node), useComments(node)];
  const [shown, setShown] = useState(FILES_AT_ONCE);
  const changes = reply?.ok ? reply : null;
  const open = openAtFirst(changes?.files ?? []);

  return (
    <Modal
      kind="sheet"
      title="Changes"
      summary={name}
      className="changes"
      width={1100}
      onClose={() => comments.leave() || onClose()}
    >
      <div className="row">
        {changes && (
          <p className="changes-base">
            <strong>{changes.branch ?? "A detached HEAD"}</strong> against <strong>{changes.base}</strong>,{" "}
            {plural(changes.files.length, "file")} <ChangeFigure size={sizeOf(changes.files)} />
          </p>
        )}
        <IconButton
          icon={RefreshCw}
          label="Refresh"
          busy={reading}
          onClick={() => comments.leave() || refresh()}
        />
      </div>
      <div className="sheet-body column">
        {!reply && <Waiting title="Asking git…" />}
        <FailureMessage title="Could not read the changes" reply={reply} />
        {changes?.files.length === 0 && <Placeholder icon={FileCheck} title="Nothing has changed" />}
        {changes && changes.files.length > 0 && isShared && (
          <Message
            tone="quiet"
            title="This node has no worktree of its own, so some of these may be others’ changes."
          />
        )}
        {changes?.files.slice(0, shown).map((file) => (
          <FileSection
            key={file.path}
            source={{ machine: node.session.machine, folder: changes.folder, from: changes.from, file }}
            startsOpen={open.has(file)}
            comments={comments}
          />
        ))}
        {changes && changes.files.length > shown && (
          <Button onClick={() => setShown(shown + FILES_AT_ONCE)}>
            Show more of the other {changes.files.length - shown}
          </Button>
        )}
      </div>
    </Modal>
  );
}

type Props = { source: Source; startsOpen: boolean; comments: Comments };

function FileSection({ source, startsOpen, comments }: Props) {
  const { file } = source;
  const { path, oldPath, status } = file;
  const [wasOpened, setOpened] = useState(startsOpen);
  const why = whyUndrawn(file);
  return (
    <details
      className="changed-file"
      open={startsOpen}
      onToggle={({ currentTarget }) => currentTarget.open && setOpened(true)}
    >
      <summary>
        <span className="command">{oldPath ? `${oldPath} → ${path}` : path}</span>{" "}
        {status !== "changed" && <span className="chip">{status}</span>}{" "}
        {file.added !== null && <ChangeFigure size={sizeOf([file])} />}
      </summary>
      {why ? (
        <p className="list-remark">Not drawn. {why}</p>
      ) : (
        <Suspense>{wasOpened && <FileDiff source={source} comments={comments} />}</Suspense>
      )}
    </details>
  );
}
