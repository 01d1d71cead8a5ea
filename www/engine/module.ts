// The wasm module: compiled once, instantiated here for drawing and in each worker for the data.
import init from "../pkg/undertone";

export type * from "../pkg/undertone";
export { ChartPainter, sheetAsCsv } from "../pkg/undertone";

/** Newer browsers decode base64 ten times faster than a loop does. */
const Bytes: { fromBase64?(text: string): Uint8Array<ArrayBuffer> } & Pick<Uint8ArrayConstructor, "from"> =
  Uint8Array;

/** One of the gzipped files that the build puts inside the page. */
export function embedded(id: "engine" | "notices"): Response {
  const text = document.getElementById(id)?.textContent ?? "";
  const type = id === "engine" ? "application/wasm" : "text/plain";
  const bytes = Bytes.fromBase64?.(text) ?? Bytes.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip")), {
    headers: { "content-type": type },
  });
}

async function compile(): Promise<WebAssembly.Module> {
  const module = await WebAssembly.compileStreaming(embedded("engine"));
  await init({ module_or_path: module });
  return module;
}

let compiled: Promise<WebAssembly.Module> | undefined;

export function engineModule(): Promise<WebAssembly.Module> {
  compiled ??= compile();
  return compiled;
}
