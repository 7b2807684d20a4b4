import { useId, useRef, useState } from "react";
import { parseSize } from "../../../protocol/format.ts";
import type { OutputOf } from "../../../protocol/operations.ts";
import type { FreeOutcome } from "../../../protocol/sessions.ts";
import type { FreeStep } from "../../../protocol/verdicts.ts";
import { useOnRemote } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Button } from "../../ui/Button.tsx";
import { TextField } from "../../ui/controls.tsx";
import { Message, type Report } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { Waiting } from "../../ui/Placeholder.tsx";
import { useScope } from "../../window/context.tsx";
import { FreePlan } from "./FreePlan.tsx";
import { FreeProgress, type Run } from "./FreeProgress.tsx";
import { reportOnFreeing } from "./freeing.ts";
import "./free.css";

type Props = { machine: string; onFreed(): void; onClose(): void };

export function FreeSheet({ machine, onFreed, onClose }: Props) {
  const { call, toasts } = useScope();
  const [size, setSize] = useState("4 GB");
  const [run, setRun] = useState<Run | null>(null);
  const [stop] = useState(() => new AbortController());
  const closed = useRef(false);
  const hintId = useId();
  const bytes = parseSize(size);

  async function start(steps: FreeStep[]) {
    const outcomes: FreeOutcome[] = [];
    const onProgress = (part: OutputOf<"free.run">) => {
      outcomes.push(...part.outcomes);
      setRun({ steps, outcomes, report: null });
    };
    onProgress({ outcomes: [] });
    const reply = await call("free.run", { machine, steps }, { signal: stop.signal, onProgress });
    const failed = (reason: string): Report => ({
      tone: "failure",
      title: "Freeing did not finish",
      details: [reason],
    });
    const report = reply.ok ? reportOnFreeing(steps, outcomes) : failed(reply.reason);
    setRun({ steps, outcomes, report });
    if (closed.current) toasts.show(report);
    onFreed();
  }

  function close() {
    closed.current = true;
    stop.abort();
    onClose();
  }

  return (
    <Modal
      kind="sheet"
      title="Free memory"
      summary={`Puts the longest idle agents${useOnRemote(machine)} to sleep. Each wakes where it left off.`}
      onClose={close}
    >
      {run ? (
        <FreeProgress run={run} onStop={() => stop.abort()} onDone={close} />
      ) : (
        <>
          <div className="free-size row">
            <TextField
              label="How much"
              labelClass="row"
              data-first
              className="figure"
              value={size}
              aria-invalid={bytes === null}
              aria-describedby={hintId}
              onFocus={(event) => event.target.select()}
              onChange={setSize}
            />
            <p id={hintId} className="caption">
              {bytes === null ? "Give a number and a unit, such as" : "Such as"} 4G, 1.5 GB or 500m
            </p>
          </div>
          {bytes !== null && (
            <Preview key={bytes} machine={machine} bytes={bytes} onStart={start} onCancel={close} />
          )}
        </>
      )}
    </Modal>
  );
}

type PreviewProps = { machine: string; bytes: number; onStart(steps: FreeStep[]): void; onCancel(): void };

function Preview({ machine, bytes, ...rest }: PreviewProps) {
  const { reply, refresh } = useRead("free.plan", { machine, bytes });
  if (!reply) return <Waiting title="Planning…" />;
  if (reply.ok) return <FreePlan {...reply} {...rest} />;
  return (
    <Message tone="failure" title="Could not make a plan" details={[reply.reason]}>
      <Button onClick={refresh}>Try again</Button>
    </Message>
  );
}
