// The means to correct how files were read. Each change reads them again.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ColumnReceipt, ReadOptions } from "../engine/module";
import { readAgain } from "../state/files";
import { loaded, status } from "../state/signals";

/** A file can have thousands of columns, and each has a menu here. */
const COLUMNS_AT_FIRST = 40;
const ROLES = ["time", "duration", "measure", "dimension", "ignored"] as const;
type Role = (typeof ROLES)[number];

const CHOICES = [
  ["kind", "Each row is", { requests: "a request", metrics: "a sample of metrics" }],
  [
    "duration_unit",
    "Durations are in",
    { s: "seconds", ms: "milliseconds", us: "microseconds", ns: "nanoseconds" },
  ],
  ["date_order", "Dates are", { "day-first": "day first", "month-first": "month first" }],
  ["decimal_mark", "Decimal mark", { point: "point", comma: "comma" }],
] as const;

const options = (): ReadOptions => loaded.value?.options ?? {};

export function change(changed: ReadOptions): void {
  readAgain({ ...options(), ...changed });
}

/** A list of `NAME=VALUE` with the name's value replaced, or removed where it is empty. */
export function withPair(pairs: string[] | undefined, name: string, value: string): string[] {
  const others = pairs?.filter((pair) => !pair.startsWith(`${name}=`)) ?? [];
  return value ? [...others, `${name}=${value}`] : others;
}

function setRole(name: string, role: Role): void {
  const one = (old: string | undefined, wanted: Role): string | undefined =>
    role === wanted ? name : old === name ? undefined : old;
  const several = (old: string[] | undefined, wanted: Role): string[] => [
    ...(old ?? []).filter((other) => other !== name),
    ...(role === wanted ? [name] : []),
  ];
  const { time_column, duration_column, as_measure, as_dimension, ignore } = options();
  change({
    time_column: one(time_column, "time"),
    duration_column: one(duration_column, "duration"),
    as_measure: several(as_measure, "measure"),
    as_dimension: several(as_dimension, "dimension"),
    ignore: several(ignore, "ignored"),
  });
}

export function ColumnRoles({ receipt }: { receipt: number }): JSX.Element | null {
  const [whole, setWhole] = useState(false);
  const { columns = [], duration } = loaded.value?.receipts[receipt] ?? {};
  if (!columns.length) return null;
  return (
    <div class="scroll">
      {/* Following the status also puts a menu back when its correction is refused. */}
      <table aria-label="Columns" aria-busy={status.value === "reading"}>
        <thead>
          <tr>
            {["Column", "Type", "Role", "Unit", "Remark"].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {columns.slice(0, whole ? undefined : COLUMNS_AT_FIRST).map((column) => (
            <ColumnRow
              key={column.name}
              column={column}
              role={column.name === duration?.column ? "duration" : column.role}
            />
          ))}
        </tbody>
      </table>
      {!whole && columns.length > COLUMNS_AT_FIRST && (
        <button type="button" class="quiet" onClick={() => setWhole(true)}>
          Show all {columns.length.toLocaleString("en")}
        </button>
      )}
    </div>
  );
}

function ColumnRow({
  column: { name, type, unit, reason },
  role,
}: {
  column: ColumnReceipt;
  role: Role;
}): JSX.Element {
  return (
    <tr>
      <td>{name}</td>
      <td>{type}</td>
      <td>
        <select
          aria-label={`Role of ${name}`}
          value={role}
          onChange={(event) => setRole(name, event.currentTarget.value as Role)}
        >
          {ROLES.map((role) => (
            <option key={role}>{role}</option>
          ))}
        </select>
      </td>
      <td>
        {type === "number" && (
          <input
            size={5}
            key={unit}
            aria-label={`Unit of ${name}`}
            defaultValue={unit ?? ""}
            onChange={(event) =>
              change({ unit: withPair(options().unit, name, event.currentTarget.value.trim()) })
            }
          />
        )}
      </td>
      <td class="note">{reason}</td>
    </tr>
  );
}

export function ReadSettings(): JSX.Element {
  const { start_date, max_rows } = options();
  return (
    <div class="panel blocks">
      <div class="caption">
        <h2>How to read them</h2>
        <button type="button" class="quiet" onClick={() => readAgain({})}>
          Undo all corrections
        </button>
      </div>
      <div class="controls" aria-busy={status.value === "reading"}>
        {CHOICES.map(([key, label, choices]) => (
          <label key={key}>
            {label}
            <select
              value={options()[key] ?? ""}
              onChange={(event) => change({ [key]: event.currentTarget.value || undefined })}
            >
              <option value="">as found</option>
              {Object.entries(choices).map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </select>
          </label>
        ))}
        <label>
          First day, if none is written
          <input
            type="date"
            defaultValue={start_date}
            onBlur={({ currentTarget: { value } }) =>
              value !== (start_date ?? "") && change({ start_date: value || undefined })
            }
          />
        </label>
        <label>
          Sample past this many rows
          <input
            type="number"
            min={1000}
            max={1e9}
            step={1}
            defaultValue={max_rows}
            onChange={(event) =>
              event.currentTarget.reportValidity() &&
              change({ max_rows: Math.round(event.currentTarget.valueAsNumber) || undefined })
            }
          />
        </label>
      </div>
      <LogFormatForm format={options().log_format} apply={(log_format) => change({ log_format })} />
    </div>
  );
}

interface FormatProps {
  format?: string;
  apply: (format: string | undefined) => void;
}

export function LogFormatForm({ format, apply }: FormatProps): JSX.Element {
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    apply(String(new FormData(event.target as HTMLFormElement).get("format")).trim() || undefined);
  }
  return (
    <form class="blocks" onSubmit={submit}>
      <label class="blocks note">
        Your own log format: an nginx log_format, an Apache LogFormat, or a regular expression with named
        groups
        <textarea name="format" rows={2} spellcheck={false} defaultValue={format} />
      </label>
      <div class="links">
        <button type="submit">Read with this format</button>
      </div>
    </form>
  );
}
