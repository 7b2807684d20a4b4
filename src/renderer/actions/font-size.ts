import { FONT_SIZES } from "../../protocol/settings.ts";
import { untilTrue } from "../ui/stores.ts";
import type { Scope } from "../window/scope.ts";

/** What was asked for last and is not saved yet, so that quick presses add up. */
const unsaved = new WeakMap<Scope, { size: number }>();

/** Null goes back to the default. */
export async function stepFontSize(home: Scope, by: 1 | -1 | null): Promise<void> {
  const now = unsaved.get(home)?.size ?? home.appearance.getState().fontSize;
  const wish = {
    size: by ? Math.max(FONT_SIZES.least, Math.min(FONT_SIZES.most, now + by)) : FONT_SIZES.usual,
  };
  unsaved.set(home, wish);
  const value = by ? wish.size : undefined;
  const reply = await home.callOrReport("Could not change the font's size", "profile.setSetting", {
    name: "terminal.fontSize",
    value,
  });
  // The reply can precede the settings that show it.
  if (reply.ok)
    await untilTrue(
      [home.appearance],
      AbortSignal.timeout(1000),
      () => home.appearance.getState().fontSize === wish.size,
    );
  if (unsaved.get(home) === wish) unsaved.delete(home);
}
