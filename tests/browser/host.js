// A plain static host on loopback, with the site under a sub-path and no special headers, as on GitHub Pages.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export async function hostSite() {
  const root = mkdtempSync(join(tmpdir(), "undertone-host-"));
  const folder = join(root, "tools", "undertone");
  cpSync("dist/site", folder, { recursive: true });
  const server = spawn("python3", [
    "-u",
    "-m",
    "http.server",
    "0",
    "--bind",
    "127.0.0.1",
    "--directory",
    root,
  ]);
  const asked = [];
  server.stderr.on("data", (log) =>
    asked.push(...[...String(log).matchAll(/"[A-Z]+ (\S+)/g)].map(([, path]) => path)),
  );
  const [banner] = await once(server.stdout, "data");
  const exited = once(server, "exit");
  return {
    url: `http://127.0.0.1:${/port (\d+)/.exec(banner)[1]}/tools/undertone/`,
    folder,
    /** Every path that reached the server, from a page, a worker or the browser itself. */
    asked,
    async stop() {
      server.kill();
      await exited;
      rmSync(root, { recursive: true, force: true });
    },
  };
}
