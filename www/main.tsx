import { effect, signal } from "@preact/signals";
import { render } from "preact";
import { Session } from "./engine/session";
import { isHosted, unsupported } from "./engine/support";
import { dark, messages, status } from "./state/signals";
import { addTransfer } from "./state/transfer";
import { explain } from "./state/work";
import { App } from "./views/App";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/blocks.css";

function takeDropsAndPastes(): void {
  const carriesFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    if (!event.dataTransfer || !carriesFiles(event)) return;
    event.preventDefault();
    void addTransfer(event.dataTransfer);
  });
  addEventListener("paste", ({ target, clipboardData }) => {
    const typing = target instanceof HTMLElement && target.matches("input:not([type=file]), textarea");
    if (clipboardData && !typing) void addTransfer(clipboardData);
  });
}

function start(root: HTMLElement): void {
  effect(() => {
    document.documentElement.dataset.theme = dark.value ? "dark" : "light";
  });
  const lacking = unsupported();
  if (lacking) {
    document.body.dataset.state = "error";
    render(
      <p class="message" role="alert">
        {lacking}
      </p>,
      root,
    );
    return;
  }
  const engine = Session.prepare().started;
  render(<App />, root);
  takeDropsAndPastes();
  // The first screen takes files at once, but the page is not at rest until its engine has started.
  const started = signal(false);
  effect(() => {
    if (started.value || status.value !== "empty") document.body.dataset.state = status.value;
  });
  engine.then(
    () => (started.value = true),
    (error) => {
      messages.value = [`undertone could not start in this browser: ${explain(error)}`];
      status.value = "error";
    },
  );
  // A host without HTTPS has no service workers, and the page works without one.
  if (isHosted) navigator.serviceWorker?.register("service-worker.js").catch(console.warn);
}

start(document.getElementById("app") ?? document.body);
