import { useEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { useStore } from "zustand";
import { formatMoment } from "../../ui/time.ts";
import { useScope } from "../../window/context.tsx";
import { ACTIONS, type NumberedEvent } from "./Log.tsx";
import { drawPlot, type Series, type Span } from "./plot.ts";

type Props = { series: Series[]; span: Span; events: NumberedEvent[] };

export function Chart({ series, span, events }: Props) {
  const { appearance } = useScope();
  const host = useRef<HTMLElement>(null);
  const [plotArea, setPlotArea] = useState<HTMLElement | null>(null);
  const scheme = useStore(appearance, ({ scheme }) => scheme);

  // A canvas keeps the colours that it was drawn in, so a new scheme draws it again.
  useEffect(() => {
    const element = host.current;
    if (!element) return;
    const plot = drawPlot(element, series, span);
    const observer = new ResizeObserver(() =>
      plot.setSize({ width: element.clientWidth, height: plot.height }),
    );
    observer.observe(element);
    setPlotArea(plot.over);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [series, span, scheme]);

  const marks = events
    .filter(({ at }) => at >= span.since && at <= span.until)
    .map(({ number, at, action, name, title, by }) => {
      const { icon: Icon, word } = ACTIONS[action];
      const label = `${formatMoment(at)} · ${word} “${title ?? name}”, by ${by}`;
      const left = `${(100 * (at - span.since)) / (span.until - span.since)}%`;
      return (
        <span
          key={number}
          className="chart-event"
          role="img"
          aria-label={label}
          title={label}
          style={{ left }}
        >
          <Icon />
        </span>
      );
    });
  return (
    <figure ref={host} className="chart" aria-label="Memory over time">
      {plotArea && createPortal(marks, plotArea)}
    </figure>
  );
}
