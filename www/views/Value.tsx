// A value from a file, and the menu that keeps or excludes its rows.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Cell, Condition } from "../engine/module";
import { addTerm } from "../state/navigation";

const MENU_WIDTH = 260;
const MENU_HEIGHT = 120;

const opened = signal<{ text: string; condition: Condition; beside: DOMRect } | undefined>(undefined);

export function ValueButton({ cell: { text, condition } }: { cell: Cell }): JSX.Element {
  if (!condition) return <>{text}</>;
  // The text on show may be cut short.
  const values = [condition.test].flat().filter((value) => typeof value === "string" && value);
  const whole = values.length ? `${condition.column} = ${values.join(", ")}` : text;
  return (
    <button
      type="button"
      class="value"
      title={whole}
      aria-haspopup="dialog"
      onClick={(event) => {
        event.stopPropagation();
        opened.value = { text: whole, condition, beside: event.currentTarget.getBoundingClientRect() };
      }}
    >
      {text}
    </button>
  );
}

export function ValueMenu(): JSX.Element | null {
  const dialog = useRef<HTMLDialogElement>(null);
  const value = opened.value;
  useLayoutEffect(() => {
    if (value) dialog.current?.showModal();
  }, [value]);
  if (!value) return null;

  const { text, condition, beside } = value;
  const left = Math.max(0, Math.min(beside.left, innerWidth - MENU_WIDTH - 24));
  const top = Math.min(beside.bottom + 4, innerHeight - MENU_HEIGHT);
  return (
    <dialog
      ref={dialog}
      class="menu value-menu"
      aria-label={`Filter on ${text}`}
      style={{ left: `${left}px`, top: `${top}px`, width: `${MENU_WIDTH}px` }}
      onClose={() => (opened.value = undefined)}
      onPointerDown={({ target, currentTarget }) => target === currentTarget && currentTarget.close()}
    >
      <div>
        <p class="note">{text}</p>
        {[false, true].map((exclude) => (
          <button
            key={exclude}
            type="button"
            onClick={() => {
              dialog.current?.close();
              addTerm({ condition, exclude });
            }}
          >
            {exclude ? "Exclude" : "Keep only this"}
          </button>
        ))}
      </div>
    </dialog>
  );
}
