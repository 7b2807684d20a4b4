import type { InputOf } from "../../../protocol/operations.ts";
import { Button } from "../../ui/Button.tsx";
import { formatAge, useClock } from "../../ui/time.ts";
import { useScope } from "../../window/context.tsx";
import "./conversations.css";

type Props = {
  request: InputOf<"conversation.resume">;
  title: string | null;
  details: string;
  at: number;
  state?: "live" | "asleep";
  onTravel(): void;
};

export function ConversationRow({ request, title, details, at, state, onTravel }: Props) {
  const { callOrReport, navigation } = useScope();
  const age = useClock((nowMs) => formatAge(nowMs - at));
  const name = title ?? request.id;
  const action = state === "live" ? "Go to" : "Resume";

  async function resume() {
    const reply = await callOrReport("Could not resume the conversation", "conversation.resume", request);
    if (!reply.ok) return;
    onTravel();
    navigation.travelTo(reply);
  }

  return (
    <li className="conversation">
      <div className="list-text" title={`${name}\n${request.id}`}>
        <p className="truncate">{name}</p>
        <p className="truncate muted">
          {details} · {age}
        </p>
      </div>
      {state && <span className={state === "live" ? "chip success" : "chip"}>{state}</span>}
      <Button look="small" aria-label={`${action} ${name}`} onRun={resume}>
        {action}
      </Button>
    </li>
  );
}
