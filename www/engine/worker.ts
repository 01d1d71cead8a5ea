// Holds the tables and answers questions about them, off the page's thread.
import { expose } from "comlink";
import type * as Wasm from "../pkg/undertone";
import { exampleFiles, FileIntake, initSync, isPacked } from "../pkg/undertone";

/** Enough of a file to tell an archive from text. */
const HEAD_BYTES = 1024;
/** A browser's file stream has been seen to stop for good. After this long it is opened again. */
const STALL_MS = 3000;
const PROGRESS_MS = 60;

export interface Reading {
  receipts: Wasm.Receipt[];
  /** Why each file that could not be read was left out. */
  refused: Map<number, string>;
}

async function* chunksOf(file: Blob): AsyncGenerator<Uint8Array> {
  let reader = file.stream().getReader();
  for (let offset = 0; offset < file.size; ) {
    const watchdog = setTimeout(() => reader.cancel(), STALL_MS);
    const { value } = await reader.read().finally(() => clearTimeout(watchdog));
    if (value) {
      offset += value.length;
      yield value;
    } else {
      // Reading one byte directly throws if the file is gone, where a new stream could stall again.
      if (!(await file.slice(offset, offset + 1).arrayBuffer()).byteLength) return;
      reader = file.slice(offset).stream().getReader();
    }
  }
}

async function readFile(intake: FileIntake, file: File, progress: (bytes: number) => void): Promise<void> {
  if (isPacked(new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer()))) {
    return intake.readPacked(file, progress);
  }
  intake.begin(file.name);
  let bytes = 0;
  for await (const chunk of chunksOf(file)) {
    intake.feed(chunk);
    bytes += chunk.length;
    progress(bytes);
  }
  intake.end();
}

let loaded: Wasm.LoadedData | undefined;

function data(): Wasm.LoadedData {
  if (!loaded) throw new Error("No file is open.");
  return loaded;
}

const api = {
  start(module: WebAssembly.Module): void {
    // Named so that the benchmarks, and anyone with the browser's console, can see its size.
    Object.assign(self, { wasmMemory: initSync({ module }).memory });
  },

  async read(files: File[], options: Wasm.ReadOptions, report: (bytes: number) => void): Promise<Reading> {
    const intake = new FileIntake(options);
    const refused = new Map<number, string>();
    let [before, reported] = [0, performance.now()];
    const progress = (bytes: number): void => {
      if (performance.now() - reported < PROGRESS_MS) return;
      reported = performance.now();
      report(before + bytes);
    };
    for (const [index, file] of files.entries()) {
      try {
        await readFile(intake, file, progress);
      } catch (error) {
        if (error instanceof WebAssembly.RuntimeError || !(error instanceof Error)) throw error;
        const fromBrowser = error instanceof DOMException || error instanceof TypeError;
        // Part of this file may be in the tables already, so none of the reading can stand.
        if (fromBrowser)
          throw new Error(`${file.name} has changed or moved since it was chosen. Choose it again.`);
        refused.set(index, error.message);
      }
      before += file.size;
    }
    if (refused.size === files.length) return { receipts: [], refused };
    loaded = intake.finish();
    return { receipts: loaded.receipts(), refused };
  },

  example: (story: Wasm.Story): Wasm.MadeFile[] => exampleFiles(story),
  select: (scope: Wasm.Scope): Wasm.Chip[] => data().select(scope),
  refine: (typed: string): Wasm.Filter => data().refine(typed),
  preview: (stage: Wasm.Stage): Wasm.Page => data().preview(stage),
  page: (place: Wasm.Place): Wasm.Page => data().page(place),
  rows: (query: Wasm.RowQuery, first: number, count: number): Wasm.RowWindow =>
    data().rows(query, first, count),
  export: (wanted: Wasm.Export): string => data().export(wanted),
};

export type Api = typeof api;

expose(api);
