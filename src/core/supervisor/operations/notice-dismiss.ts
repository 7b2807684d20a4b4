import { dismissNotice } from "../../sessions/notices.ts";
import type { Handler } from "../handler.ts";

export const noticeDismiss: Handler<"notice.dismiss"> = (core, { noticeId }) => {
  dismissNotice(core, noticeId);
  return {};
};
