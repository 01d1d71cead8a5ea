// A chart's canvas: its size, its pixel ratio, and what the pointer and the keys do on it.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ChartPainter, Figure, Frame, Probe, Viewport } from "../engine/module";
import { dark, zoom } from "../state/signals";
import { type Box, gestures, type Point } from "./gestures";
import { useSurface } from "./surface";

interface Props {
  figure: Figure;
  painter: ChartPainter;
}

export function isTimed({ chart }: Figure): boolean {
  return chart.x.scale.kind === "time" || chart.x.scale.kind === "row";
}

export function Canvas({ figure, painter }: Props): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const frame = useRef<Frame | undefined>(undefined);
  const { width, ratio } = useSurface(holder);
  const pointer = useSignal<Point | undefined>(undefined);
  const box = useSignal<Box | undefined>(undefined);
  const shown = isTimed(figure) && figure.interaction !== "none" ? zoom.value : undefined;
  const isDark = dark.value;

  useLayoutEffect(() => {
    if (!canvas.current || !width) return;
    const viewport: Viewport = { width, height: figure.height, ratio, dark: isDark, zoom: shown };
    frame.current = painter.draw(canvas.current, viewport);
  }, [painter, figure.height, width, ratio, isDark, shown]);

  const at = pointer.value;
  const probe = at && frame.current && painter.probe(at.x, at.y);
  return (
    <div class="canvas" ref={holder} style={{ height: `${figure.height}px` }}>
      <canvas
        ref={canvas}
        data-chart={figure.id}
        data-interaction={figure.interaction}
        role="img"
        aria-label={`${figure.title}. ${figure.description}`}
        aria-describedby="chart-keys"
        tabIndex={figure.interaction === "none" ? -1 : 0}
        {...gestures({ figure, painter, frame, pointer, box })}
      />
      {box.value && <Selected box={box.value} />}
      {at && probe && frame.current && <Readout at={at} probe={probe} frame={frame.current} />}
    </div>
  );
}

function Selected({ box: { from, to } }: { box: Box }): JSX.Element {
  const span = (a: number, b: number): [string, string] => [`${Math.min(a, b)}px`, `${Math.abs(a - b)}px`];
  const [[left, width], [top, height]] = [span(from.x, to.x), span(from.y, to.y)];
  return <div class="selected" style={{ left, width, top, height }} />;
}

function Readout({ at, probe, frame }: { at: Point; probe: Probe; frame: Frame }): JSX.Element {
  const onRight = at.x > (frame.x.start + frame.x.end) / 2;
  const side = onRight ? { right: `calc(100% - ${at.x - 10}px)` } : { left: `${at.x + 10}px` };
  const top = Math.min(frame.y.start, frame.y.end);
  const height = Math.abs(frame.y.end - frame.y.start);
  return (
    <>
      <div class="crosshair" style={{ left: `${at.x}px`, top: `${top}px`, height: `${height}px` }} />
      <output class="readout" style={{ ...side, top: `${top}px` }}>
        {probe.lines.join("\n")}
      </output>
    </>
  );
}
