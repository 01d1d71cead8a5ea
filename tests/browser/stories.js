// The examples' files on disk, as the command line writes them.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const undertone = (...words) => execFileSync("target/release/undertone", words, { encoding: "utf8" });

const folder = mkdtempSync(join(tmpdir(), "undertone-stories-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const story = (name) => undertone("example", name, folder).trim().split("\n");

export const [LOG, HOSTS] = story("bad-deploy");
export const [CLUSTER] = story("starved-server");
export const [DISK] = story("filling-disk");
