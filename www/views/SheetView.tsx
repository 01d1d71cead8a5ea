// A table of results that can be sorted and saved.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Cell, type Sheet, type SheetRow, sheetAsCsv } from "../engine/module";
import { download } from "../state/files";
import { go } from "../state/navigation";
import { ValueButton } from "./Value";

interface Order {
  column: number;
  direction: "ascending" | "descending";
}

function compare(a?: Cell, b?: Cell): number {
  if (a?.value === undefined && b?.value === undefined)
    return (a?.text ?? "").localeCompare(b?.text ?? "", "en", { numeric: true });
  return (a?.value ?? -Infinity) - (b?.value ?? -Infinity);
}

function sorted(rows: SheetRow[], order?: Order): SheetRow[] {
  if (!order) return rows;
  const sign = order.direction === "ascending" ? 1 : -1;
  return [...rows].sort((a, b) => sign * compare(a.cells[order.column], b.cells[order.column]));
}

export function SheetView({ sheet }: { sheet: Sheet }): JSX.Element {
  const [order, setOrder] = useState<Order>();
  const [whole, setWhole] = useState(false);
  const rows = sorted(sheet.rows, order);
  const numeric = sheet.headings.map((_, column) =>
    sheet.rows.some((row) => row.cells[column]?.value !== undefined),
  );
  const linked = sheet.rows.some((row) => row.place);
  const sortBy = (column: number): void =>
    setOrder({
      column,
      direction: order?.column === column && order.direction === "descending" ? "ascending" : "descending",
    });

  return (
    <div class="sheet">
      <div class="caption">
        <span class="title">{sheet.title}</span>
        <button
          type="button"
          class="quiet"
          aria-label={`Save as CSV: ${sheet.title}`}
          onClick={() => download(`${sheet.title}.csv`, sheetAsCsv({ ...sheet, rows }))}
        >
          CSV
        </button>
      </div>
      <div class="scroll">
        <table aria-label={sheet.title}>
          <thead>
            <tr>
              {sheet.headings.map((heading, column) => (
                <th
                  key={heading}
                  class={numeric[column] ? "number" : undefined}
                  aria-sort={order?.column === column ? order.direction : undefined}
                >
                  <button type="button" onClick={() => sortBy(column)}>
                    {heading}
                  </button>
                </th>
              ))}
              {linked && (
                <th>
                  <span class="unseen">Details</span>
                </th>
              )}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, whole ? undefined : sheet.shown).map((row) => rowView(row, numeric, linked))}
          </tbody>
        </table>
      </div>
      {rows.length > sheet.shown && (
        <button type="button" class="quiet" onClick={() => setWhole(!whole)}>
          {whole ? "Show fewer" : `Show all ${rows.length.toLocaleString("en")}`}
        </button>
      )}
    </div>
  );
}

function rowView({ cells, place, chosen }: SheetRow, numeric: boolean[], linked: boolean): JSX.Element {
  return (
    <tr class={place && "linked"} aria-current={chosen || undefined} onClick={() => place && go({ place })}>
      {cells.map((cell, column) => cellView(cell, numeric[column]))}
      {linked && (
        <td class="number">
          {place && (
            // The row takes the click; the button lets the keyboard reach it.
            <button type="button" class="quiet" aria-label={`Open ${cells[0]?.text}`}>
              ›
            </button>
          )}
        </td>
      )}
    </tr>
  );
}

export function cellView(cell: Cell, numeric?: boolean): JSX.Element {
  return (
    <td class={numeric ? "number" : undefined}>
      {cell.parts.length ? (
        cell.parts.map((part) => <ValueButton key={part.text} cell={part} />)
      ) : (
        <ValueButton cell={cell} />
      )}
    </td>
  );
}
