// A chart with its title, its legend and the buttons that save it.
import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { ChartPainter, type Figure } from "../engine/module";
import { download } from "../state/files";
import { dark, zoom } from "../state/signals";
import { Canvas, isTimed } from "./Canvas";

async function savePng(painter: ChartPainter, name: string): Promise<void> {
  const canvas = document.createElement("canvas");
  painter.drawCaptioned(canvas);
  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (png) download(`${name}.png`, png);
}

export function FigureView({ figure, bare }: { figure: Figure; bare?: boolean }): JSX.Element {
  const painter = useMemo(() => new ChartPainter(figure), [figure]);
  useEffect(() => () => painter.free(), [painter]);
  const name = `undertone-${figure.id}`;
  const zoomed = zoom.value && isTimed(figure) && !bare;
  return (
    <figure class={bare ? "figure bare" : "figure"}>
      <figcaption>
        {!bare && <span class="title">{figure.title}</span>}
        <span class="legend">
          {painter.legend(dark.value).map(({ name, colour }) => (
            <span key={name} title={name}>
              <i style={{ background: colour }} />
              {name}
            </span>
          ))}
        </span>
        {zoomed && (
          <button type="button" class="quiet" onClick={() => (zoom.value = undefined)}>
            Zoom out
          </button>
        )}
        {!bare && (
          <span class="save">
            <button
              type="button"
              class="quiet"
              aria-label={`Save as PNG: ${figure.title}`}
              onClick={() => savePng(painter, name)}
            >
              PNG
            </button>
            <button
              type="button"
              class="quiet"
              aria-label={`Save as SVG: ${figure.title}`}
              onClick={() => download(`${name}.svg`, painter.captionedSvg())}
            >
              SVG
            </button>
          </span>
        )}
      </figcaption>
      <Canvas figure={figure} painter={painter} />
    </figure>
  );
}
