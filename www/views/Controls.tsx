// The settings of a view. Each names the field of the view's place that it changes.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Control } from "../engine/module";
import { adjust } from "../state/navigation";

export function Controls({ controls }: { controls: Control[] }): JSX.Element {
  return (
    <div class="controls">
      {controls.map((control) => (
        <ControlView key={control.field} control={control} />
      ))}
    </div>
  );
}

interface TypedProps {
  field: string;
  label: string;
  input: Extract<Control["input"], { kind: "number" | "text" }>;
}

function TypedInput({ field, label, input }: TypedProps): JSX.Element {
  const box = useRef<HTMLInputElement>(null);
  const text = String(input.value ?? "");
  // Only a new setting replaces what is typed, as when Back is pressed or the zone changes.
  useLayoutEffect(() => {
    if (box.current) box.current.value = text;
  }, [text]);
  const shared = {
    placeholder: input.placeholder,
    onChange({ currentTarget }: { currentTarget: HTMLInputElement }): void {
      const { value, valueAsNumber, type } = currentTarget;
      adjust(field, value ? (type === "number" ? valueAsNumber : value) : undefined);
    },
  };
  return input.kind === "number" ? (
    <label>
      {label} <input ref={box} type="number" step="any" {...shared} />
    </label>
  ) : (
    <label>
      {label}{" "}
      <input ref={box} type="text" autocomplete="off" size={Math.max(20, text.length + 2)} {...shared} />
    </label>
  );
}

function ControlView({ control: { field, label, input } }: { control: Control }): JSX.Element {
  switch (input.kind) {
    case "choice":
      return (
        <label>
          {label}
          <select value={input.chosen} onChange={(event) => adjust(field, event.currentTarget.value)}>
            {input.options.map(([value, text]) => (
              <option key={value} value={value}>
                {text}
              </option>
            ))}
          </select>
        </label>
      );
    case "number":
    case "text":
      return <TypedInput field={field} label={label} input={input} />;
    case "several": {
      const toggled = (name: string): string[] =>
        input.chosen.includes(name)
          ? input.chosen.filter((other) => other !== name)
          : [...input.chosen, name];
      return (
        <details class="several">
          <summary>
            {label}: {input.chosen.join(", ") || "none"}
          </summary>
          <div class="menu">
            {input.options.map((name) => (
              <label key={name}>
                <input
                  type="checkbox"
                  checked={input.chosen.includes(name)}
                  onChange={() => adjust(field, toggled(name))}
                />
                {name}
              </label>
            ))}
          </div>
        </details>
      );
    }
  }
}
