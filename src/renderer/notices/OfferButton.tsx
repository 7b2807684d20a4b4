import type { Offer } from "../../protocol/notices.ts";
import { callOrReport } from "../connection/connection.ts";
import { showToast } from "../ui/toasts.ts";
import { usePending } from "../ui/use-pending.ts";

async function accept({ id, machine }: Offer): Promise<void> {
  const reply = await callOrReport("That did not work", "offer.accept", { machine, offerId: id });
  if (reply.ok) showToast({ tone: "success", title: reply.outcome });
}

export function OfferButton({ offer }: { offer: Offer }) {
  const [pending, run] = usePending();
  return (
    <button type="button" className="button" aria-busy={pending} onClick={() => run(() => accept(offer))}>
      {offer.action}
    </button>
  );
}
