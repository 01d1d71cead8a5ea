// Turns pointer and key events on a chart into a readout, a zoom, a brush or a pick.
import type { Signal } from "@preact/signals";
import type { ChartPainter, Figure, Frame } from "../engine/module";
import { adjust, go } from "../state/navigation";
import { zoom } from "../state/signals";

export interface Point {
  x: number;
  y: number;
}

export interface Box {
  from: Point;
  to: Point;
  /** Where a drag began. The box itself spans the chart's height unless it is drawn on a heatmap. */
  anchor: Point;
}

interface Chart {
  figure: Figure;
  painter: ChartPainter;
  frame: { current: Frame | undefined };
  pointer: Signal<Point | undefined>;
  box: Signal<Box | undefined>;
}

interface Handlers {
  onPointerDown(event: PointerEvent): void;
  onPointerMove(event: PointerEvent): void;
  onPointerUp(event: PointerEvent): void;
  onPointerLeave(): void;
  onBlur(): void;
  onDblClick(): void;
  onWheel(event: WheelEvent): void;
  onKeyDown(event: KeyboardEvent): void;
}

/** A shorter drag is a click, and a flatter one on a heatmap means the whole height. */
const LEAST_DRAG = 6;
const KEY_STEPS = 48;
const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -3 },
  ArrowDown: { x: 0, y: 3 },
};

export function gestures({ figure, painter, frame, pointer, box }: Chart): Handlers {
  const { interaction } = figure;
  const drags = interaction === "zoom" || interaction === "brush" || interaction === "box";

  function inside({ x, y }: Point): Point {
    const clamp = (value: number, ruler?: Frame["x"]): number =>
      ruler
        ? Math.min(Math.max(value, Math.min(ruler.start, ruler.end)), Math.max(ruler.start, ruler.end))
        : value;
    return { x: clamp(x, frame.current?.x), y: clamp(y, frame.current?.y) };
  }

  const isTall = (anchor: Point, to: Point): boolean =>
    interaction === "box" && Math.abs(to.y - anchor.y) > 2 * LEAST_DRAG;

  function stretch(anchor: Point, to: Point): void {
    const [top, bottom] = isTall(anchor, to) ? [anchor.y, to.y] : [0, figure.height];
    box.value = { anchor, from: inside({ x: anchor.x, y: top }), to: inside({ x: to.x, y: bottom }) };
  }

  function finish(at: Point): void {
    const anchor = box.value?.anchor;
    box.value = undefined;
    const here = painter.probe(at.x, at.y);
    if (here && interaction === "pick") adjust("at", [here.x, here.y]);
    const there = anchor && Math.abs(at.x - anchor.x) >= LEAST_DRAG && painter.probe(anchor.x, anchor.y);
    if (!here || !there) return;
    const ordered = (a: number, b: number): [number, number] => [Math.min(a, b), Math.max(a, b)];
    const across = ordered(here.x, there.x);
    if (interaction === "zoom") zoom.value = across;
    else {
      const values = isTall(anchor, at) ? ordered(here.y, there.y) : undefined;
      go({ place: { view: "findings", brush: { across, values, measure: figure.measure } } });
      // The answer stands at the top, which on a narrow window is far above the chart.
      scrollTo({ top: 0 });
    }
  }

  function zoomBy(factor: number, at: Point): void {
    const centre = painter.probe(at.x, at.y)?.x;
    if (!drags || !frame.current || centre === undefined) return;
    const { low, high } = frame.current.x;
    zoom.value = [centre - (centre - low) * factor, centre + (high - centre) * factor];
  }

  function clear(): void {
    pointer.value = undefined;
    box.value = undefined;
  }

  const place = (event: MouseEvent): Point => inside({ x: event.offsetX, y: event.offsetY });

  return {
    onPointerDown(event) {
      if (!drags || event.button !== 0) return;
      (event.target as Element).setPointerCapture(event.pointerId);
      stretch(place(event), place(event));
    },
    onPointerMove(event) {
      pointer.value = place(event);
      if (box.value && event.buttons) stretch(box.value.anchor, place(event));
    },
    onPointerUp: (event) => event.button === 0 && finish(place(event)),
    onPointerLeave: clear,
    onBlur: clear,
    onDblClick() {
      zoom.value = undefined;
    },
    onWheel(event) {
      if (!drags || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      zoomBy(event.deltaY > 0 ? 1.25 : 0.8, place(event));
    },
    onKeyDown(event) {
      if (!frame.current || event.ctrlKey || event.metaKey || event.altKey) return;
      const { x, y } = frame.current;
      const at = pointer.value ?? { x: (x.start + x.end) / 2, y: (y.start + y.end) / 2 };
      const arrow = ARROWS[event.key];
      if (arrow) {
        const [wide, tall] = [x.end - x.start, Math.abs(y.end - y.start)];
        const next = inside({
          x: at.x + (arrow.x * wide) / KEY_STEPS,
          y: at.y + (arrow.y * tall) / KEY_STEPS,
        });
        pointer.value = next;
        if (event.shiftKey && drags) stretch(box.value?.anchor ?? at, next);
        else box.value = undefined;
      } else if (event.key === "Enter") finish(at);
      else if (event.key === "Escape") clear();
      else if (event.key === "+" || event.key === "=") zoomBy(0.5, at);
      else if (event.key === "-") zoomBy(2, at);
      else if (event.key === "0") zoom.value = undefined;
      else return;
      event.preventDefault();
    },
  };
}
