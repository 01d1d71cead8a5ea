// A file's bytes, piece by piece.

const CHUNK_BYTES = 1 << 20;
/** A stream that gives nothing for this long is opened again. */
const STALL_MS = 3000;

interface Source {
  next(): Promise<Uint8Array | undefined>;
  cancel(): void;
}

function open(file: Blob): Source {
  const stream = file.stream();
  try {
    // One buffer, used again and again, spares the browser a quarter of the whole reading time.
    const reader = stream.getReader({ mode: "byob" });
    let buffer = new ArrayBuffer(CHUNK_BYTES);
    async function next(): Promise<Uint8Array | undefined> {
      const { value, done } = await reader.read(new Uint8Array(buffer));
      if (value) buffer = value.buffer;
      return done ? undefined : value;
    }
    return { next, cancel: () => reader.cancel() };
  } catch {
    // WebKit's file streams cannot fill a buffer of ours.
    const reader = stream.getReader();
    return { next: async () => (await reader.read()).value, cancel: () => reader.cancel() };
  }
}

/** Each piece is valid until `take` has finished with it. */
export async function forEachChunk(
  file: Blob,
  take: (chunk: Uint8Array, offset: number) => unknown,
): Promise<void> {
  let source = open(file);
  let waitingSince = Infinity;
  // The timer also keeps the reader alive. Chromium collects one that only its own pending read refers
  // to, and that read then never ends.
  const watchdog = setInterval(
    () => performance.now() - waitingSince > STALL_MS && source.cancel(),
    STALL_MS / 3,
  );
  try {
    for (let offset = 0; offset < file.size; ) {
      waitingSince = performance.now();
      const chunk = await source.next();
      waitingSince = Infinity;
      if (chunk) {
        await take(chunk, offset);
        offset += chunk.length;
      } else {
        // Reading one byte directly throws if the file is gone, where a new stream could stall again.
        if (!(await file.slice(offset, offset + 1).arrayBuffer()).byteLength) return;
        source = open(file.slice(offset));
      }
    }
  } finally {
    clearInterval(watchdog);
  }
}
