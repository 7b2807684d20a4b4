import { CircleAlert, CircleCheck, CircleMinus } from "lucide-react";
import { useState } from "react";
import { plural } from "../../../protocol/format.ts";
import type { Check } from "../../../protocol/operations/machines.ts";
import { attempt } from "../../../protocol/reply.ts";
import { useOnRemote } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Button } from "../../ui/Button.tsx";
import { FailureMessage, Message, type Report } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { Waiting } from "../../ui/Placeholder.tsx";
import "./self-test.css";

const MARKS = {
  ok: { Icon: CircleCheck, tone: "success", label: "Passed" },
  warning: { Icon: CircleMinus, tone: "warning", label: "Not tried" },
  broken: { Icon: CircleAlert, tone: "failure", label: "Failed" },
};

function verdictOf(checks: Check[]): Report {
  const count = (wanted: Check["status"]) => checks.filter(({ status }) => status === wanted).length;
  const [passed, untried, failed] = [count("ok"), count("warning"), count("broken")];
  if (failed > 0) return { tone: "failure", title: `${failed} of ${plural(checks.length, "check")} failed.` };
  return untried > 0
    ? { tone: "warning", title: `${plural(passed, "check")} passed, and ${untried} could not be tried.` }
    : { tone: "success", title: `All ${plural(passed, "check")} passed.` };
}

function Results({ checks, onAgain }: { checks: Check[]; onAgain(): void }) {
  const [copied, setCopied] = useState("");
  async function copy() {
    const text = checks.map(({ name, status, detail }) => `${name}: ${status}. ${detail}\n`).join("");
    const written = await attempt(() => navigator.clipboard.writeText(text).then(() => ({})));
    setCopied(written.ok ? "Copied." : `Could not copy. ${written.reason}`);
  }
  return (
    <>
      <Message {...verdictOf(checks)} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds nothing else to focus */}
      <div className="sheet-body column" tabIndex={0}>
        <ul className="checks">
          {checks.map(({ name, status, detail }) => {
            const { Icon, tone, label } = MARKS[status];
            return (
              <li key={name}>
                <Icon className={tone} role="img" aria-label={label} />
                <span className="check-name">{name}</span>
                <span className={status === "broken" ? undefined : "muted"}>{detail}</span>
              </li>
            );
          })}
        </ul>
      </div>
      <div className="dialog-actions row">
        <p className="muted" role="status">
          {copied || "The results name no person, host or folder of yours."}
        </p>
        <Button onClick={onAgain}>Run again</Button>
        <Button look="primary" onClick={copy}>
          Copy
        </Button>
      </div>
    </>
  );
}

export function SelfTestSheet({ machine: shown, onClose }: { machine: string; onClose(): void }) {
  // Another project may come to the front meanwhile, and its machine was not asked for.
  const [machine] = useState(shown);
  const { reply, reading, refresh } = useRead("doctor.selfTest", { machine });
  return (
    <Modal
      kind="sheet"
      title="Self-test"
      summary={`Tries Moorage out${useOnRemote(machine)} in a private profile. Your sessions are not touched.`}
      width={760}
      onClose={onClose}
    >
      {reading && (
        <Waiting
          title="Testing…"
          text="It measures a session, pauses, sleeps and wakes a stand-in agent, and ends an escaped job. That takes up to a minute."
        />
      )}
      {!reading && reply?.ok && <Results checks={reply.checks} onAgain={refresh} />}
      <FailureMessage title="The self-test did not run" reply={reading ? null : reply}>
        <Button look="small" onClick={refresh}>
          Run again
        </Button>
      </FailureMessage>
    </Modal>
  );
}
