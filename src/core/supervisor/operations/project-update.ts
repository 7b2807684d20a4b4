import type { Handler } from "../handler.ts";
import { LAST_ACTIVE_PROJECT } from "../states.ts";

export const projectUpdate: Handler<"project.update"> = ({ layout }, { projectId, active, ...changes }) => {
  layout.saveProject({ ...layout.project(projectId), ...changes });
  if (active) layout.setMeta(LAST_ACTIVE_PROJECT, projectId);
  return {};
};
