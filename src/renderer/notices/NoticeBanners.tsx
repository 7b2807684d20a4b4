import type { Notice } from "../../protocol/notices.ts";
import { showSheet } from "../app/views.ts";
import { callOrReport } from "../connection/connection.ts";
import { Message } from "../ui/Message.tsx";
import { useNotices } from "./notices.ts";
import { OfferButton } from "./OfferButton.tsx";
import { RunawayActions } from "./RunawayActions.tsx";
import { WakeActions } from "./WakeActions.tsx";
import "./notices.css";

export function NoticeBanners() {
  const notices = useNotices((state) => state.notices);
  return (
    <div className="banners">
      {notices.map((notice) => (
        <Banner key={notice.id} notice={notice} />
      ))}
    </div>
  );
}

function Banner({ notice: { id, title, text, urgent, offer, wake, runaway } }: { notice: Notice }) {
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
        <button type="button" className="button" onClick={() => showSheet({ kind: "settings" })}>
          Open settings
        </button>
      )}
    </Message>
  );
}
