// A window on any number of rows: only those in sight are asked for.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { RowList, RowWindow } from "../engine/module";
import { save } from "../state/files";
import { loaded } from "../state/signals";
import { cellView } from "./SheetView";

const ROW_HEIGHT = 28;
/** Browsers cut taller elements short, so past this a pixel of scrolling moves more than a pixel of rows. */
const TALLEST = 8_000_000;

export function RowTable({ list }: { list: RowList }): JSX.Element {
  const scroller = useRef<HTMLElement>(null);
  const [first, setFirst] = useState(0);
  const [shown, setShown] = useState<RowWindow>();
  const visible = Math.min(list.visible, list.count);
  const hidden = list.count - visible;
  const travel = Math.min(hidden * ROW_HEIGHT, TALLEST);

  useLayoutEffect(() => {
    if (list) scroller.current?.scrollTo({ top: 0 });
    setFirst(0);
  }, [list]);

  useEffect(() => {
    let wanted = true;
    const asked = loaded.value?.session.ask((api) => api.rows(list.query, first, visible));
    // An error here means that the selection has moved on, and this table is about to go.
    asked?.then((rows) => wanted && setShown(rows), console.warn);
    return () => {
      wanted = false;
    };
  }, [list, first, visible]);

  function follow({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    setFirst(Math.round(Math.min(1, scrollTop / Math.max(1, scrollHeight - clientHeight)) * hidden));
  }

  return (
    <div class="sheet">
      <div class="caption">
        <span class="title">{list.title}</span>
        <span class="note">
          {visible
            ? `${(first + 1).toLocaleString("en")} to ${(first + visible).toLocaleString("en")} of ${list.count.toLocaleString("en")}`
            : "none"}
        </span>
        <button
          type="button"
          class="quiet"
          aria-label={`Save as CSV: ${list.title}`}
          onClick={() => save("undertone-rows.csv", { kind: "rows", content: list.query })}
        >
          CSV
        </button>
      </div>
      <section
        ref={scroller}
        class="scroll rows"
        aria-label={list.title}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the keyboard's focus
        tabIndex={0}
        style={{ height: `${(visible + 1) * ROW_HEIGHT + 16}px` }}
        onScroll={(event) => follow(event.currentTarget)}
      >
        <table>
          <thead>
            <tr>
              {shown?.headings.map((heading, column) => (
                <th key={heading} class={shown.numeric[column] ? "number" : undefined}>
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{shown?.rows.map((cells) => rowView(cells, shown.numeric))}</tbody>
        </table>
        <div style={{ height: `${travel}px` }} />
      </section>
    </div>
  );
}

function rowView(cells: RowWindow["rows"][number], numeric: boolean[]): JSX.Element {
  return <tr>{cells.map((cell, column) => cellView(cell, numeric[column]))}</tr>;
}
