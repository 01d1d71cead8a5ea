// One worker and the files that it holds. Ending it cancels its work and frees its memory.
import { type Remote, wrap } from "comlink";
import { engineModule, type ReadOptions } from "./module";
import { type Reading, readFiles } from "./reading";
import type { Api } from "./worker";
import EngineWorker from "./worker?worker&inline";

export class Session {
  /** Started ahead of need, so that a drop does not wait for a worker. */
  static #spare: Session | undefined;

  ended = false;
  #running = false;
  readonly #worker = new EngineWorker();
  readonly #api = wrap<Api>(this.#worker);
  readonly started = engineModule()
    .then((module) => this.#api.start(module))
    .then(() => {
      this.#running = true;
      performance.mark("engine started");
    });

  static prepare(): Session {
    Session.#spare ??= new Session();
    return Session.#spare;
  }

  static take(): Session {
    const session = Session.prepare();
    Session.#spare = undefined;
    return session;
  }

  /** After `end`, the promise never settles, so whatever waited for it stops too. */
  async ask<T>(question: (api: Remote<Api>) => Promise<T>): Promise<T> {
    if (!this.#running) await this.started;
    return question(this.#api);
  }

  read(files: File[], options: ReadOptions, progress: (bytes: number) => void): Promise<Reading> {
    return this.ask((api) => readFiles(api, files, options, progress));
  }

  end(): void {
    this.ended = true;
    this.#worker.terminate();
  }
}
