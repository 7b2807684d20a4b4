import { useReactFlow, useReactFlowStoreApi } from "@xyflow/react";
import { useMemo } from "react";
import type { Frame, Viewport } from "../../../protocol/workspace.ts";
import { fitting, opening, revealing } from "./camera.ts";

const GLIDE_MS = 220;

const glide = () =>
  ({
    duration: matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : GLIDE_MS,
    // The default flight zooms out on the way, which would attach every terminal that it passes over.
    interpolate: "linear",
  }) as const;

export function useCamera() {
  const flow = useReactFlow();
  const { viewportStore } = useReactFlowStoreApi();
  return useMemo(() => {
    const size = () => viewportStore.getState();
    const glideTo = (viewport: Viewport) => flow.setViewport(viewport, glide());
    return {
      open: (frames: Frame[]) => flow.setViewport(opening(frames, size())),
      fit: (frames: Frame[]) => glideTo(fitting(frames, size())),
      reveal: (frame: Frame) => glideTo(revealing(frame, flow.getViewport(), size())),
      zoomIn: () => flow.zoomIn(glide()),
      zoomOut: () => flow.zoomOut(glide()),
      resetZoom: () => flow.zoomTo(1, glide()),
    };
  }, [flow, viewportStore]);
}
