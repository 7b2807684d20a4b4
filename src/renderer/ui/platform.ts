import { useSyncExternalStore } from "react";

/** The keyboard's platform, which in a browser need not be the server's. */
export const onMac = navigator.userAgent.includes("Macintosh");

/** A page cannot raise its window or change the native menu. The shell does, when asked to open an address. */
export const inDesktopShell = location.protocol === "moorage:";

/** Upright or on its side. No desktop window can be made this narrow. */
const PHONE = matchMedia("(width < 600px), (pointer: coarse) and (height < 500px)");

const onChangeOf = (target: EventTarget | null, type: string) => (listener: () => void) => {
  target?.addEventListener(type, listener);
  return () => target?.removeEventListener(type, listener);
};

const followWidth = onChangeOf(PHONE, "change");
const followKeyboard = onChangeOf(visualViewport, "resize");

export const isPhone = (): boolean => PHONE.matches;
export const useIsPhone = (): boolean => useSyncExternalStore(followWidth, isPhone);

/** A phone lays its keyboard over the page, whose own height does not change. */
export const useHeightAboveKeyboard = (): number =>
  useSyncExternalStore(followKeyboard, () =>
    Math.round(visualViewport ? visualViewport.height * visualViewport.scale : innerHeight),
  );
