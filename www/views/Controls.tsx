// The settings of a view. Each names the field of the view's place that it changes.
import type { JSX } from "preact";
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
    case "text": {
      const typed = {
        key: input.value,
        defaultValue: String(input.value ?? ""),
        placeholder: input.placeholder,
        onChange({ currentTarget }: { currentTarget: HTMLInputElement }): void {
          const { value, valueAsNumber, type } = currentTarget;
          adjust(field, value ? (type === "number" ? valueAsNumber : value) : undefined);
        },
      };
      return input.kind === "number" ? (
        <label>
          {label} <input type="number" step="any" {...typed} />
        </label>
      ) : (
        <label>
          {label}{" "}
          <input
            type="text"
            autocomplete="off"
            size={Math.max(20, typed.defaultValue.length + 2)}
            {...typed}
          />
        </label>
      );
    }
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
