import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Disclosure } from "../engine/module";
import { save } from "../state/files";

const CHOICES: [keyof Disclosure, string][] = [
  ["aliases", "Replace users and addresses with aliases"],
  ["with_rows", "Include the slowest rows of each finding"],
  ["with_query_strings", "Include the values in query strings"],
];

const FORMS = [
  ["report", "undertone-report.html", "Report, as one HTML file"],
  ["markdown", "undertone-findings.md", "Findings, as Markdown"],
  ["json", "undertone-results.json", "Results, as JSON"],
] as const;

export function ExportMenu(): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [disclosure, setDisclosure] = useState<Disclosure>({});
  return (
    <>
      <button type="button" aria-haspopup="dialog" onClick={() => dialog.current?.showModal()}>
        Export
      </button>
      <dialog ref={dialog} class="panel" aria-labelledby="export-title">
        <div class="blocks">
          <h2 id="export-title">Export</h2>
          <p class="note">
            Saves what the filters leave, to this machine. Charts and tables have their own buttons.
          </p>
          {CHOICES.map(([key, label]) => (
            <label key={key}>
              <input
                type="checkbox"
                checked={disclosure[key] ?? false}
                onChange={(event) => setDisclosure({ ...disclosure, [key]: event.currentTarget.checked })}
              />{" "}
              {label}
            </label>
          ))}
          {FORMS.map(([kind, name, label]) => (
            <button
              key={kind}
              type="button"
              class={kind === "report" ? "primary" : undefined}
              onClick={() => save(name, { kind, content: disclosure })}
            >
              {label}
            </button>
          ))}
          <button type="button" class="quiet" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </div>
      </dialog>
    </>
  );
}
