// The wasm module: compiled once, instantiated here for drawing and in each worker for the data.
import init from "../pkg/undertone";

export type * from "../pkg/undertone";
export { ChartPainter, sheetAsCsv } from "../pkg/undertone";

/** One of the gzipped files that the build puts inside the page. */
export function embedded(id: "engine" | "notices"): Response {
  const text = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const unpacked = new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked);
}

async function compile(): Promise<WebAssembly.Module> {
  const module = await WebAssembly.compile(await embedded("engine").arrayBuffer());
  await init({ module_or_path: module });
  return module;
}

let compiled: Promise<WebAssembly.Module> | undefined;

export function engineModule(): Promise<WebAssembly.Module> {
  compiled ??= compile();
  return compiled;
}
