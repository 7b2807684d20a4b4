/** A page cannot raise its window or move the Dock's icon. The desktop shell does, when asked to open an address. */
export const inDesktopShell = location.protocol === "moorage:";

export function showThisWindow(): void {
  window.focus();
  if (inDesktopShell) window.open("/show-window");
}
