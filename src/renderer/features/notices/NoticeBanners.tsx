import { useStore } from "zustand";
import type { Notice, Offer } from "../../../protocol/notices.ts";
import { useSupervisor } from "../../supervisor/context.ts";
import { Message } from "../../ui/Message.tsx";
import { usePending } from "../../ui/use-pending.ts";
import { useScope } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";
import { RunawayActions } from "./RunawayActions.tsx";
import { WakeActions } from "./WakeActions.tsx";
import "./notices.css";

export function NoticeBanners() {
  const supervisor = useSupervisor();
  const notices = useStore(supervisor.notices);
  return (
    <div className="banners">
      {notices.map((notice) => (
        <Banner key={notice.id} notice={notice} />
      ))}
    </div>
  );
}

function Banner({ notice: { id, title, text, urgent, offer, wake, runaway } }: { notice: Notice }) {
  const { callOrReport, sheet } = useScope();
  const dismiss = () => callOrReport("Could not dismiss the notice", "notice.dismiss", { noticeId: id });
  return (
    <Message
      tone={urgent ? "warning" : "quiet"}
      title={runaway?.paused ? `Paused: ${title}` : title}
      details={[text]}
      onDismiss={runaway ? undefined : dismiss}
    >
      {runaway && <RunawayActions runaway={runaway} onIgnore={dismiss} />}
      {offer && <OfferButton offer={offer} />}
      {wake && wake.length > 0 && <WakeActions nodes={wake} />}
      {id === "settings" && (
        <button type="button" className="button" onClick={() => sheet.show({ kind: "settings" })}>
          Open settings
        </button>
      )}
    </Message>
  );
}

async function accept({ callOrReport, toasts }: Scope, { id, machine }: Offer): Promise<void> {
  const reply = await callOrReport("That did not work", "offer.accept", { machine, offerId: id });
  if (reply.ok) toasts.show({ tone: "success", title: reply.outcome });
}

function OfferButton({ offer }: { offer: Offer }) {
  const scope = useScope();
  const [pending, run] = usePending();
  return (
    <button
      type="button"
      className="button"
      aria-busy={pending}
      onClick={() => run(() => accept(scope, offer))}
    >
      {offer.action}
    </button>
  );
}
