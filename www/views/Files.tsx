// The open files, and the questions that reading them left open.
import type { JSX } from "preact";
import { closeFile, readAgain } from "../state/files";
import { loaded } from "../state/signals";
import { closeAll } from "../state/work";
import { ZoneSelect } from "./FilterBar";
import { change, withPair } from "./ReadSettings";

export function Questions(): JSX.Element {
  const questions = loaded.value?.receipts.flatMap((receipt) => receipt.questions) ?? [];
  return (
    <>
      {questions.map(({ text, answers }) => (
        <div class="notice" key={text}>
          <p>{text}</p>
          <div class="links">
            {answers.map(({ label, chosen, options }) => (
              <button key={label} type="button" aria-pressed={chosen} onClick={() => readAgain(options)}>
                {label}
              </button>
            ))}
          </div>
        </div>
      ))}
    </>
  );
}

export function OpenFiles(): JSX.Element {
  const { files = [], options = {} } = loaded.value ?? {};
  const zoneOf = ({ name }: File): string | undefined =>
    options.file_timezone?.find((pair) => pair.startsWith(`${name}=`))?.slice(name.length + 1) ??
    options.timezone;
  return (
    <div class="panel blocks">
      <div class="caption">
        <h2>Open files</h2>
        <button type="button" class="quiet" onClick={closeAll}>
          Close all
        </button>
      </div>
      {files.map((file) => (
        <div class="caption" key={file}>
          <span>{file.name}</span>
          <label class="note">
            times with no zone are in{" "}
            <ZoneSelect
              chosen={zoneOf(file)}
              choose={(zone) => change({ file_timezone: withPair(options.file_timezone, file.name, zone) })}
            />
          </label>
          <button
            type="button"
            class="quiet"
            aria-label={`Close ${file.name}`}
            onClick={() => closeFile(file)}
          >
            Close
          </button>
        </div>
      ))}
    </div>
  );
}
