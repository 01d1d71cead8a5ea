import type { JSX } from "preact";
import { addFiles } from "../state/files";
import { loaded, messages, page, position, progress, recovering, status, unread } from "../state/signals";
import { cancel } from "../state/work";
import { Blocks } from "./Blocks";
import { Questions } from "./Files";
import { FilterBar } from "./FilterBar";
import { Header } from "./Header";
import { LogFormatForm } from "./ReadSettings";
import { ValueMenu } from "./Value";
import { Welcome } from "./Welcome";

export function App(): JSX.Element {
  const { view } = position.value.place;
  const shown = page.value;
  return (
    <>
      <Header />
      <main aria-busy={status.value === "analyzing"}>
        <Progress />
        {loaded.value && <FilterBar />}
        <Messages />
        {!loaded.value && <Welcome />}
        {loaded.value && <Questions />}
        {loaded.value && shown?.place.view === view && (
          <div class={`blocks view-${view}`} key={view}>
            <Blocks blocks={shown.blocks} />
          </div>
        )}
        <ValueMenu />
        <p id="chart-keys" hidden>
          Arrow keys read values. Shift and arrows select a range, and Enter takes it. Plus and minus zoom; 0
          zooms out.
        </p>
      </main>
    </>
  );
}

function Progress(): JSX.Element | null {
  const reading = status.value === "reading";
  if (!reading && status.value !== "analyzing") return null;
  return (
    <div class="progress" role="status">
      <label for="progress">
        {recovering.value ? "Stopped. Going back" : reading ? "Reading" : "Analysing"}
      </label>
      {reading ? <progress id="progress" key="known" value={progress.value} /> : <progress id="progress" />}
      {!recovering.value && (
        <button type="button" onClick={cancel}>
          Cancel
        </button>
      )}
    </div>
  );
}

function Messages(): JSX.Element | null {
  if (!messages.value.length) return null;
  return (
    <div class="message" role="alert">
      <p>{messages.value.join("\n")}</p>
      <button type="button" onClick={() => (messages.value = [])}>
        Dismiss
      </button>
      {unread.value.length > 0 && (
        <details class="more">
          <summary>It is a log in a format of my own</summary>
          <LogFormatForm apply={(log_format) => addFiles(unread.value, { log_format })} />
        </details>
      )}
    </div>
  );
}
