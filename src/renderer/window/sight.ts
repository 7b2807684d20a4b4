import { createStore } from "zustand";

const STEPS = Array.from({ length: 21 }, (_, step) => step / 20);
/** A node that is only panned past is not read. */
const DWELL_MS = 400;

const areaOf = (rect: DOMRectReadOnly | null) => (rect ? rect.width * rect.height : Number.POSITIVE_INFINITY);

/** The nodes that a person can read in this window: most of each is on screen, or it fills most of the window. */
export function createSight(signal: AbortSignal) {
  const sight = createStore<string[]>(() => []);
  const nodeIds = new Map<Element, string>();
  const inViewSince = new Map<Element, number>();
  // A window opens where it was left, which says nothing of where its user is looking.
  let wasTouched = false;
  let timer: number | undefined;

  function update(): void {
    clearTimeout(timer);
    const inView = [...inViewSince].filter(
      ([element]) => wasTouched || element.contains(document.activeElement),
    );
    const dwelt = inView.filter(([, since]) => performance.now() - since >= DWELL_MS);
    if (dwelt.length < inView.length) timer = window.setTimeout(update, DWELL_MS / 4);
    const readable = dwelt.flatMap(([element]) => nodeIds.get(element) ?? []);
    if (readable.join() !== sight.getState().join()) sight.setState(readable, true);
  }

  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, intersectionRatio, intersectionRect, rootBounds } of entries) {
        const isInView = intersectionRatio > 0.5 || areaOf(intersectionRect) > areaOf(rootBounds) / 2;
        if (isInView && nodeIds.has(target))
          inViewSince.set(target, inViewSince.get(target) ?? performance.now());
        else inViewSince.delete(target);
      }
      update();
    },
    { threshold: STEPS },
  );
  function touch(): void {
    if (wasTouched) return;
    wasTouched = true;
    update();
  }
  for (const type of ["pointerdown", "keydown", "wheel"])
    window.addEventListener(type, touch, { capture: true, passive: true, signal });
  window.addEventListener("focusin", update, { signal });
  signal.addEventListener("abort", () => {
    observer.disconnect();
    clearTimeout(timer);
  });

  /** Returns what lets it go. */
  function observe(nodeId: string, element: Element): () => void {
    nodeIds.set(element, nodeId);
    observer.observe(element);
    return () => {
      observer.unobserve(element);
      nodeIds.delete(element);
      inViewSince.delete(element);
      update();
    };
  }
  return { ...sight, observe, wasTouched: () => wasTouched };
}
