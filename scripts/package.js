// Makes dist/undertone.html and dist/site from Vite's page and the wasm module.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipAsync } from "@gfx/zopfli";
import { notices } from "./notices.js";

/** @type {(text: string, encoding: "hex" | "base64") => string} */
const sha256 = (text, encoding) => createHash("sha256").update(text).digest(encoding);
/** More blocks suit a module's varied parts. Beyond this, a build takes far longer for little. */
const EFFORT = { numiterations: 3, blocksplittingmax: 80 };
/**
 * Zopfli writes ordinary gzip, a twentieth smaller than zlib's.
 * @type {(id: string, bytes: Buffer) => Promise<string>}
 */
const payload = async (id, bytes) =>
  `<script type="application/octet-stream" id="${id}">${Buffer.from(await gzipAsync(bytes, EFFORT)).toString("base64")}</script>`;

const page = readFileSync("target/bundle/index.html", "utf8");
const scripts = [...page.matchAll(/<script type="module"[^>]*>(.*?)<\/script>/gs)];
const icon = `data:image/svg+xml,${encodeURIComponent(readFileSync("www/public/icon.svg", "utf8"))}`;
const licences = notices();
// The module is inside the page because the policy forbids fetching anything, even from the site.
const payloads =
  (await payload("engine", readFileSync("www/pkg/undertone_bg.wasm"))) +
  (await payload("notices", Buffer.from(licences)));

/** @param {{ hosted: boolean }} form */
function assemble({ hosted }) {
  const policy = [
    "default-src 'none'",
    `script-src ${scripts.map(([, code = ""]) => `'sha256-${sha256(code, "base64")}'`).join(" ")} 'wasm-unsafe-eval'`,
    hosted ? "worker-src blob: 'self'; manifest-src 'self'" : "worker-src blob:",
    "connect-src 'none'",
    "style-src 'unsafe-inline'",
    hosted ? "img-src blob: data: 'self'" : "img-src blob: data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const manifest = hosted ? '<link rel="manifest" href="manifest.webmanifest" />' : "";
  return page
    .replace(
      "<!-- policy -->",
      () => `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}" />`,
    )
    .replace("<!-- links -->", () => `<link rel="icon" href="${icon}" />${manifest}`)
    .replace("<!-- engine -->", () => payloads);
}

const [single, hosted] = [assemble({ hosted: false }), assemble({ hosted: true })];

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/site", { recursive: true });
cpSync("www/public", "dist/site", { recursive: true });
const worker = readFileSync("www/public/service-worker.js", "utf8");
const files = {
  "undertone.html": single,
  "NOTICES.txt": licences,
  "site/undertone.html": single,
  "site/index.html": hosted,
  "site/service-worker.js": worker.replace("{{version}}", sha256(hosted, "hex").slice(0, 16)),
};
for (const [name, text] of Object.entries(files)) writeFileSync(`dist/${name}`, text);
console.log(`dist/undertone.html: ${(single.length / 1e6).toFixed(2)} MB`);
