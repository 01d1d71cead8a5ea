// The first screen.
import type { JSX } from "preact";
import { embedded, type Story } from "../engine/module";
import { isHosted } from "../engine/support";
import { download, openExample } from "../state/files";
import { FilePicker } from "./Header";

const STORIES: [Story, string, string][] = [
  ["bad-deploy", "A bad deploy", "One route slows down on one host."],
  ["starved-server", "A starved server", "The balancer stops feeding one of four."],
  ["filling-disk", "A disk filling up", "How long until it is full?"],
];

export function Welcome(): JSX.Element {
  return (
    <div class="welcome">
      <h2>Find what is slow, since when, and what moves with it.</h2>
      <p class="promise">Your logs and metrics are analysed inside this page and never leave your machine.</p>
      <div class="dropzone">
        <p class="lead">Drop files or a folder anywhere, or paste their text</p>
        <div class="links">
          <FilePicker primary>Choose files</FilePicker>
          <FilePicker folder>Choose a folder</FilePicker>
        </div>
        <p class="note">
          nginx, Apache, IIS, HAProxy, Envoy, AWS, PostgreSQL, MySQL, JMeter, k6, HAR and JSON logs. CSV,
          xlsx, sar, iostat, Prometheus, Grafana and perfmon metrics. Plain, gzip, zstd, zip or tar.
        </p>
      </div>
      <h3>Or try an example, with made-up data</h3>
      <div class="examples">
        {STORIES.map(([story, title, question]) => (
          <button key={story} type="button" onClick={() => openExample(story)}>
            <strong>{title}</strong>
            <span class="note">{question}</span>
          </button>
        ))}
      </div>
      <p class="links">
        {isHosted && (
          <a href="undertone.html" download>
            Download as one file, for use offline
          </a>
        )}
        <button
          type="button"
          class="quiet"
          onClick={async () => download("undertone-notices.txt", await embedded("notices").blob())}
        >
          Licences
        </button>
      </p>
    </div>
  );
}
