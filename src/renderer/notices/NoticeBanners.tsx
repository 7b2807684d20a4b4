import { callOrReport } from "../connection/connection.ts";
import { Message } from "../ui/Message.tsx";
import { useNotices } from "./notices.ts";
import "./notices.css";

export function NoticeBanners() {
  const notices = useNotices((state) => state.notices);
  return (
    <div className="banners">
      {notices.map(({ id, title, text }) => (
        <Message
          key={id}
          tone="quiet"
          title={title}
          details={[text]}
          onDismiss={() => callOrReport("Could not dismiss the notice", "notice.dismiss", { noticeId: id })}
        />
      ))}
    </div>
  );
}
