import type { Notice, Offer } from "../../../protocol/notices.ts";
import { useMayChange, useNotices } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { EachScope, useScope } from "../../window/context.tsx";
import { RunawayActions, WakeActions } from "./banner-actions.tsx";
import "./notices.css";

/** Those of every supervisor, whichever tab is in front. */
export function NoticeBanners() {
  return (
    <div className="banners">
      <EachScope>
        <BannersOfScope />
      </EachScope>
    </div>
  );
}

/** Those of a relay that is out of reach may be long past, and could be neither acted on nor dismissed. */
function BannersOfScope() {
  const notices = useNotices();
  return useMayChange() && notices.map((notice) => <Banner key={notice.id} notice={notice} />);
}

function Banner({ notice: { id, title, text, urgent, offer, wake, runaway } }: { notice: Notice }) {
  const { callOrReport, sheet, toasts, supervisor } = useScope();
  const dismiss = () =>
    callOrReport("Could not dismiss the notice", "profile.dismissNotice", { noticeId: id });

  async function accept({ id: offerId, machine }: Offer) {
    const reply = await callOrReport("That did not work", "doctor.mend", { machine, offerId });
    if (reply.ok) toasts.show({ tone: "success", title: reply.outcome });
  }

  return (
    <Message
      tone={urgent ? "warning" : "quiet"}
      title={runaway?.paused ? `Paused: ${title}` : title}
      details={[text]}
      origin={supervisor.relay?.destination}
      onDismiss={runaway ? undefined : dismiss}
    >
      {runaway && <RunawayActions runaway={runaway} onIgnore={dismiss} />}
      {offer && <Button onRun={() => accept(offer)}>{offer.action}</Button>}
      {wake && wake.length > 0 && <WakeActions nodes={wake} />}
      {id === "settings" && <Button onClick={() => sheet.show({ kind: "settings" })}>Open settings</Button>}
    </Message>
  );
}
