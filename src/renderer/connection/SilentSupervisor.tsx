import { Unplug } from "lucide-react";
import { Message } from "../ui/Message.tsx";
import { Notice } from "../ui/Notice.tsx";
import { useConnection } from "./connection.ts";

const TITLE = "The supervisor is not answering";
const REMEDY =
  "Its process may be stopped or stuck. Continue or end it, and this window goes on by itself. Your sessions are not affected.";

export const SilentNotice = () => (
  <Notice role="alert" size="large" tone="warning" icon={Unplug} title={TITLE} text={REMEDY} />
);

/** For a window that already has something to show. */
export function SilentBanner() {
  const silent = useConnection((connection) => connection.silent);
  return silent && <Message tone="warning" title={TITLE} details={[REMEDY]} />;
}
