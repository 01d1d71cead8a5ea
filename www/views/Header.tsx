import type { ComponentChildren, JSX } from "preact";
import type { Place } from "../engine/module";
import { addFiles } from "../state/files";
import { go } from "../state/navigation";
import { dark, loaded, position } from "../state/signals";
import { named } from "../state/transfer";
import { ExportMenu } from "./ExportMenu";

const VIEWS: [Place["view"], string][] = [
  ["findings", "Findings"],
  ["subsets", "Slow subsets"],
  ["modes", "Modes"],
  ["correlation", "Correlation"],
  ["forecast", "Forecast"],
  ["compare", "Compare"],
  ["rows", "Rows"],
  ["files", "Files"],
];

export function Header(): JSX.Element {
  return (
    <header>
      <h1>undertone</h1>
      {loaded.value && (
        <nav aria-label="Views">
          {VIEWS.map(([view, label]) => (
            <button
              key={view}
              type="button"
              data-view={view}
              aria-current={position.value.place.view === view ? "page" : undefined}
              onClick={() => go({ place: { view } })}
            >
              {label}
            </button>
          ))}
        </nav>
      )}
      <div class="tools">
        {loaded.value && <FilePicker>Add files</FilePicker>}
        {loaded.value && <ExportMenu />}
        <button type="button" onClick={() => (dark.value = !dark.value)}>
          {dark.value ? "Light" : "Dark"}
          <span class="unseen"> theme</span>
        </button>
      </div>
    </header>
  );
}

interface PickerProps {
  children: ComponentChildren;
  primary?: boolean;
  folder?: boolean;
}

export function FilePicker({ children, primary, folder }: PickerProps): JSX.Element {
  function take(input: HTMLInputElement): void {
    addFiles(
      [...(input.files ?? [])]
        .filter((file) => !/\/\./.test(file.webkitRelativePath))
        .map((file) => named(file, file.webkitRelativePath)),
    );
    // Otherwise choosing the same file again would not count as a change.
    input.value = "";
  }
  return (
    <label class={primary ? "button primary" : "button"}>
      {children}
      <input
        type="file"
        class="unseen"
        multiple
        {...(folder && { webkitdirectory: true })}
        onChange={(event) => take(event.currentTarget)}
      />
    </label>
  );
}
