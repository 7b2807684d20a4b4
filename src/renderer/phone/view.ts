import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

export type Page = "sessions" | "terminal" | "memory";
type PhoneView = { page: Page; nodeId: string | null };

/** A phone reloads a tab that was out of sight for a while, and it should come back where it was. */
export const usePhoneView = create<PhoneView>()(
  persist((): PhoneView => ({ page: "sessions", nodeId: null }), {
    name: "phone",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

export const showPage = (page: Page): void => void usePhoneView.setState({ page });
