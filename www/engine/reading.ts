// Hands files to the worker. They are read on the page's thread, so that reading overlaps parsing,
// and because WebKit lets no worker read a file when the page was opened from disk.
import { proxy, type Remote, transfer } from "comlink";
import type { ReadOptions, Receipt } from "./module";
import type { Api } from "./worker";

/** Enough of a file to tell an archive from text. */
const HEAD_BYTES = 1024;
/** How far reading may run ahead of parsing. */
const AHEAD_BYTES = 16 << 20;
/** A browser's file stream has been seen to stop for good. After this long it is opened again. */
const STALL_MS = 3000;

type Progress = (bytes: number) => void;

export interface Reading {
  receipts: Receipt[];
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

async function streamFile(api: Remote<Api>, file: File, progress: Progress): Promise<void> {
  await api.begin(file.name);
  const waiting: [Promise<void>, number][] = [];
  let [sent, parsed] = [0, 0];
  async function catchUp(lead: number): Promise<void> {
    while (sent - parsed > lead) {
      const [fed, end = sent] = waiting.shift() ?? [];
      await fed;
      parsed = end;
      progress(parsed);
    }
  }
  for await (const chunk of chunksOf(file)) {
    sent += chunk.length;
    const fed = api.feed(transfer(chunk, [chunk.buffer]));
    // After one chunk fails the later ones do too, and only the first is awaited.
    fed.catch(() => {});
    waiting.push([fed, sent]);
    await catchUp(AHEAD_BYTES);
  }
  await catchUp(0);
  await api.end();
}

async function readFile(api: Remote<Api>, file: File, progress: Progress): Promise<void> {
  const head = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  if (!(await api.isPacked(head))) return streamFile(api, file, progress);
  const source = (await api.canRead(file)) ? file : await file.arrayBuffer();
  return api.readPacked(file.name, source, proxy(progress));
}

export async function readFiles(
  api: Remote<Api>,
  files: File[],
  options: ReadOptions,
  progress: Progress,
): Promise<Reading> {
  await api.open(options);
  const refused = new Map<number, string>();
  let before = 0;
  for (const [index, file] of files.entries()) {
    try {
      await readFile(api, file, (bytes) => progress(before + bytes));
    } catch (error) {
      if (!(error instanceof Error) || error.name === "RuntimeError") throw error;
      // The browser failed, not the reader, and a part of the file may be in the tables already.
      if (error.name !== "Error")
        throw new Error(`${file.name} has changed or moved since it was chosen. Choose it again.`);
      refused.set(index, error.message);
    }
    before += file.size;
  }
  return { receipts: refused.size === files.length ? [] : await api.finish(), refused };
}
