import { CircleAlert, Clock, Pencil, X } from "lucide-react";
import { useStore } from "zustand";
import { Button, IconButton } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";
import "./new-task.css";

export function UnsentTasks() {
  const { supervisor, sheet } = useScope();
  const tasks = useStore(supervisor.unsentTasks);
  if (tasks.length === 0) return null;
  return (
    <ul className="unsent-tasks" aria-label="Tasks that have not started">
      {tasks.map((task) => {
        const { id, prompt, failure, isUnderWay } = task;
        return (
          <li key={id} className="row" data-failed={failure !== null}>
            {isUnderWay ? <Clock /> : failure ? <CircleAlert /> : <Pencil />}
            <span className="truncate">{prompt.slice(0, 200)}</span>
            <span className="truncate caption">
              {isUnderWay ? "Being set up…" : `Not started. ${failure ?? ""}`}
            </span>
            {!isUnderWay && (
              <>
                <Button look="small" onClick={() => sheet.show({ kind: "new-task", unsent: task })}>
                  Open
                </Button>
                <IconButton
                  icon={X}
                  label="Discard this task"
                  onClick={() => supervisor.unsentTasks.drop(id)}
                />
              </>
            )}
          </li>
        );
      })}
    </ul>
  );
}
