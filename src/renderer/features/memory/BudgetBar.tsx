import { ChevronDown, ChevronRight } from "lucide-react";
import { useEffect, useState } from "react";
import { useStore } from "zustand";
import type { Budget } from "../../../protocol/budget.ts";
import { formatBytes } from "../../../protocol/format.ts";
import { SETTINGS } from "../../../protocol/settings.ts";
import { useIsViewer, useMachine, useSupervisor } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { TextField } from "../../ui/controls.tsx";
import { describeUse, useBudget } from "./budget.ts";
import { QueueList } from "./QueueList.tsx";
import "./budget.css";

const SETTING = "budget.memory";

/** The budget, what is used of it, and its queue. */
export function BudgetBar({ machine, onTravel }: { machine: string; onTravel(): void }) {
  const budget = useBudget(machine);
  const status = useMachine(machine);
  const isTended = !isRemote(machine) || Boolean(status?.reaperEntries.length);
  const isViewer = useIsViewer();
  const [showsQueue, setShowsQueue] = useState(true);
  const [failure, setFailure] = useState<string | null>(null);
  if (!budget) return null;
  const { awake, asleep, savedBytes, working, workingLimit, queue, note } = budget;
  const Chevron = showsQueue ? ChevronDown : ChevronRight;
  return (
    <section className="budget column" aria-label="Budget">
      <div className="budget-facts row">
        {isTended && !isViewer && <BudgetField onFailure={setFailure} />}
        <Use budget={budget} />
        <p className="budget-counts caption figure">
          {awake} awake{workingLimit !== null && `, ${working} of at most ${workingLimit} working`} · {asleep}{" "}
          asleep
          {savedBytes > 0 && `, saving ${formatBytes(savedBytes)}`}
          {queue.length === 0 && " · 0 queued"}
        </p>
        {queue.length > 0 && (
          <button
            type="button"
            className="button small"
            aria-expanded={showsQueue}
            onClick={() => setShowsQueue(!showsQueue)}
          >
            <Chevron /> {queue.length} queued
          </button>
        )}
      </div>
      {failure && (
        <p className="budget-remark caption failure" role="alert">
          {failure}
        </p>
      )}
      {note && <p className="budget-remark caption">{note}</p>}
      {showsQueue && queue.length > 0 && <QueueList queue={queue} onTravel={onTravel} />}
    </section>
  );
}

function Use({ budget }: { budget: Budget }) {
  const { usedBytes, reservedBytes, limitBytes } = budget;
  if (limitBytes === null) return null;
  const share = (bytes: number) => `${Math.min(100, (100 * bytes) / (limitBytes || 1))}%`;
  const reserved =
    reservedBytes > 0 ? `${formatBytes(reservedBytes)} more is reserved for starts.` : undefined;
  return (
    <p className="budget-use row figure" title={reserved}>
      <span className="budget-meter" aria-hidden>
        <span className="budget-used" style={{ width: share(usedBytes ?? 0) }} />
        <span className="budget-reserved" style={{ width: share(reservedBytes) }} />
      </span>
      {describeUse(budget)}
    </p>
  );
}

function BudgetField({ onFailure }: { onFailure(failure: string | null): void }) {
  const { settings, call } = useSupervisor();
  const value = useStore(settings, (state) => state?.values[SETTING] ?? "");
  const [draft, setDraft] = useState<string | null>(null);
  const { schema, wants, fallback } = SETTINGS[SETTING];
  const given = draft?.trim() || undefined;
  const isValid = schema.optional().safeParse(given).success;

  // An edit of the file replaces what was typed.
  useEffect(() => setDraft(null), [value]);

  async function commit() {
    if (draft === null) return;
    if (!isValid) return onFailure(`Not saved: the budget must be ${wants}.`);
    const reply = await call("profile.setSetting", { name: SETTING, value: given });
    onFailure(reply.ok ? null : `Not saved: ${reply.reason}`);
    if (reply.ok) setDraft((now) => (now === draft ? null : now));
  }

  return (
    <TextField
      label="Budget"
      labelClass="budget-field row"
      className="figure"
      title={`It can be ${wants}.`}
      value={draft ?? value}
      placeholder={fallback}
      onChange={setDraft}
      onBlur={commit}
      onKeyDown={({ key }) => key === "Enter" && commit()}
    />
  );
}
