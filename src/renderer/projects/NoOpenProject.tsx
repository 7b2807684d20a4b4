import { FolderOpen } from "lucide-react";
import { Notice } from "../ui/Notice.tsx";
import { useWorkspace } from "../workspace/workspace.ts";
import { NewProjectDialog } from "./NewProjectDialog.tsx";

export function NoOpenProject({ machine }: { machine: string }) {
  const anyClosed = useWorkspace(({ projects }) => projects.length > 0);
  const text = anyClosed
    ? "Closed projects keep their sessions running. Reopen one from the top right, or start another."
    : "A project is a folder with a canvas of terminals.";
  return (
    <Notice size="large" icon={FolderOpen} title="No project is open" text={text}>
      <NewProjectDialog machine={machine}>
        <button type="button" className="button primary">
          Choose a folder
        </button>
      </NewProjectDialog>
    </Notice>
  );
}
