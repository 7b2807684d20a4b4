import { useViewportStore } from "@xyflow/react";
import { TERMINAL_ZOOM } from "../camera.ts";

const STEPS_PER_DOUBLING = 4;

/** Keeps the cards' text one size on the screen. It changes in steps, since each lays out every card again. */
export function CardScale() {
  const step = useViewportStore(({ transform: [, , zoom] }) =>
    Math.round(-Math.log2(Math.min(zoom, TERMINAL_ZOOM)) * STEPS_PER_DOUBLING),
  );
  return <style>{`.node-card { --screen-pixel: ${2 ** (step / STEPS_PER_DOUBLING)}px; }`}</style>;
}
