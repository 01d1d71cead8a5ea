// Holds the tables and answers questions about them, off the page's thread.
import { expose } from "comlink";
import type * as Wasm from "../pkg/undertone";
import { exampleFiles, FileIntake, initSync, isPacked } from "../pkg/undertone";
import { forEachChunk } from "./chunks";

const PROGRESS_MS = 120;

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

let intake: FileIntake | undefined;
let loaded: Wasm.LoadedData | undefined;

function present<T>(part: T | undefined): T {
  if (!part) throw new Error("No file is open.");
  return part;
}

const data = (): Wasm.LoadedData => present(loaded);

const api = {
  start(module: WebAssembly.Module): void {
    // Named so that the benchmarks, and anyone with the browser's console, can see its size.
    Object.assign(self, { wasmMemory: initSync({ module }).memory });
  },

  open(options: Wasm.ReadOptions): void {
    intake = new FileIntake(options);
  },

  isPacked,
  bytesOf: async (part: Blob): Promise<Uint8Array> => new Uint8Array(await part.arrayBuffer()),
  begin: (name: string): void => present(intake).begin(name),
  feed: (bytes: Uint8Array): void => present(intake).feed(bytes),
  end: (): void => present(intake).end(),

  feedAll(file: Blob, progress: (bytes: number) => void): Promise<void> {
    let reported = performance.now();
    return forEachChunk(file, (chunk, offset) => {
      present(intake).feed(chunk);
      if (performance.now() - reported < PROGRESS_MS) return;
      reported = performance.now();
      progress(offset);
    });
  },

  /** An archive is read here, and not streamed, since its reader must seek. */
  readPacked(name: string, source: Blob | ArrayBuffer, progress: (bytes: number) => void): void {
    const size = source instanceof Blob ? source.size : source.byteLength;
    present(intake).readPacked(name, size, (from, to) => {
      progress(from);
      const part = source.slice(from, to);
      return new Uint8Array(part instanceof Blob ? new FileReaderSync().readAsArrayBuffer(part) : part);
    });
  },

  finish(): Wasm.Receipt[] {
    loaded = present(intake).finish();
    return loaded.receipts();
  },

  example: (story: Wasm.Story): Wasm.MadeFile[] => exampleFiles(story),
  select: (scope: Wasm.Scope): Wasm.Chip[] => data().select(scope),
  narrow: (filter: Wasm.Filter, typed: string): Wasm.Filter => data().narrow(filter, typed),
  preview: (stage: Wasm.Stage): Wasm.Page | undefined => data().preview(stage),
  page: (place: Wasm.Place): Wasm.Page => data().page(place),
  rows: (query: Wasm.RowQuery, first: number, count: number): Wasm.RowWindow =>
    data().rows(query, first, count),
  export: (wanted: Wasm.Export): string => data().export(wanted),
};

export type Api = typeof api;

expose(api);
