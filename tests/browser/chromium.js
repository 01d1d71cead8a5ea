import { execSync } from "node:child_process";

/** The machine's own Chromium, with no traffic of its own. CHROMIUM names another one. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
};
