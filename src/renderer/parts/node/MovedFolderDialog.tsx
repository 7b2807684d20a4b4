import { type SyntheticEvent, useState } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { wakeInPlace } from "../../actions/wake.ts";
import { Button } from "../../ui/Button.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { useScope } from "../../window/context.tsx";
import { FolderField } from "../FolderField.tsx";

export function MovedFolderDialog({ node, onClose }: { node: CanvasNode; onClose(): void }) {
  const scope = useScope();
  const [folder, setFolder] = useState("~/");

  function onSubmit(event: SyntheticEvent) {
    event.preventDefault();
    onClose();
    void wakeInPlace(scope, node, { folder });
  }

  return (
    <Modal
      title="Where is its folder now?"
      summary={`“${node.title}” wakes there, in its conversation.`}
      width={460}
      onClose={onClose}
    >
      <form className="form" onSubmit={onSubmit}>
        <FolderField machine={node.session.machine} path={folder} onChange={setFolder} />
        <div className="dialog-actions row">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" disabled={folder === ""}>
            Wake there
          </Button>
        </div>
      </form>
    </Modal>
  );
}
