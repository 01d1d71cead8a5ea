// What the page needs from a browser.

/** The smallest module with a SIMD instruction: one function that returns a vector of zeros. */
const SIMD_MODULE = new Uint8Array([
  ...[0, 97, 115, 109, 1, 0, 0, 0],
  ...[1, 5, 1, 96, 0, 1, 123],
  ...[3, 2, 1, 0],
  ...[10, 8, 1, 6, 0, 65, 0, 253, 15, 11],
]);

/** A sentence that names what this browser lacks, if it lacks anything. */
export function unsupported(): string | undefined {
  const needs: [string, () => boolean][] = [
    ["WebAssembly", () => typeof WebAssembly === "object"],
    ["WebAssembly SIMD", () => WebAssembly.validate(SIMD_MODULE)],
    ["Web Workers", () => typeof Worker === "function"],
    ["DecompressionStream", () => typeof DecompressionStream === "function"],
  ];
  const lacking = needs.find(([, isThere]) => !isThere());
  return (
    lacking &&
    `undertone needs ${lacking[0]}, which this browser lacks or has switched off. Open it in a current Chrome, Edge, Firefox or Safari.`
  );
}

/** Only the site's page has a manifest; the single file has nothing beside it. */
export const isHosted = document.querySelector("link[rel=manifest]") !== null;
