import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** An element's width and the screen's pixel ratio, kept current as either changes. */
export function useSurface(element: RefObject<HTMLElement | null>): { width: number; ratio: number } {
  const [width, setWidth] = useState(0);
  const [ratio, setRatio] = useState(devicePixelRatio);

  useLayoutEffect(() => {
    const measure = (): void => setWidth(element.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (element.current) observer.observe(element.current);
    // A chart under a closed "more" waits until that is opened.
    if (!element.current?.closest("details:not([open])")) measure();
    return () => observer.disconnect();
  }, [element]);

  useLayoutEffect(() => {
    const current = matchMedia(`(resolution: ${ratio}dppx)`);
    const update = (): void => setRatio(devicePixelRatio);
    current.addEventListener("change", update);
    return () => current.removeEventListener("change", update);
  }, [ratio]);

  return { width, ratio };
}
