// Hands files to the worker.
import { proxy, type Remote } from "comlink";
import { forEachChunk } from "./chunks";
import type { ReadOptions, Receipt } from "./module";
import type { Api } from "./worker";

/** Enough of a file to tell an archive from text. */
const HEAD_BYTES = 1024;

type Progress = (bytes: number) => void;

export interface Reading {
  receipts: Receipt[];
  /** Why each file that could not be read was left out. */
  refused: Map<number, string>;
}

async function readFile(api: Remote<Api>, file: File, progress: Progress): Promise<void> {
  // WebKit lets no worker read a file on a page that was opened from disk, so there the page reads it.
  const head = await api.bytesOf(file.slice(0, HEAD_BYTES)).catch(() => undefined);
  const packed = await api.isPacked(head ?? new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer()));
  if (packed) return api.readPacked(file.name, head ? file : await file.arrayBuffer(), proxy(progress));
  await api.begin(file.name);
  if (head) await api.feedAll(file, proxy(progress));
  else {
    await forEachChunk(file, (chunk, offset) => {
      progress(offset);
      return api.feed(chunk);
    });
  }
  await api.end();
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
