import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { addTyped, rescope } from "../state/navigation";
import { chips, position } from "../state/signals";

export function FilterBar(): JSX.Element {
  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const box = (event.target as HTMLFormElement).elements.namedItem("filter") as HTMLInputElement;
    const typed = box.value;
    // At once, since the answer may come when the next filter is half typed.
    box.value = "";
    if (!(await addTyped(typed))) box.value ||= typed;
  }
  return (
    <section class="filters" aria-label="Filters">
      {chips.value.map(({ label, without }) => (
        <button
          key={label}
          type="button"
          class="chip"
          title={label}
          aria-label={`Remove the filter ${label}`}
          onClick={() => rescope(without)}
        >
          <span>{label}</span> ×
        </button>
      ))}
      <form onSubmit={submit}>
        <input
          name="filter"
          type="text"
          required
          autocomplete="off"
          spellcheck={false}
          aria-label="Filter"
          placeholder="Filter, such as: host=web-3 status!=200 route~api bytes>1000 time>14:00"
        />
      </form>
      <label>
        Times in <ZoneSelect chosen={position.value.scope.zone} choose={(zone) => rescope({ zone })} />
      </label>
    </section>
  );
}

interface ZoneProps {
  chosen: string | undefined;
  choose: (zone: string) => void;
}

export function ZoneSelect({ chosen = "UTC", choose }: ZoneProps): JSX.Element {
  // The browser takes a tenth of a second to list the zones, so it is asked only when they are wanted.
  const [known, setKnown] = useState<string[]>([]);
  function list(): void {
    if (!known.length)
      setKnown([Intl.DateTimeFormat().resolvedOptions().timeZone, ...Intl.supportedValuesOf("timeZone")]);
  }
  return (
    <select
      class="zone"
      value={chosen}
      onFocus={list}
      onPointerEnter={list}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      {[...new Set(["UTC", ...known, chosen])].map((zone) => (
        <option key={zone}>{zone}</option>
      ))}
    </select>
  );
}
