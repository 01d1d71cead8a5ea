// The licences of everything that is shipped inside the page or the command line.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

// Permissive licences that ask for no more than their notice. Any other stops the build.
const ALLOWED =
  /^(MIT(-0)?|Apache-2\.0|BSD-[23]-Clause|0BSD|Zlib|ISC|Unlicense|Unicode-3\.0|CC0-1\.0|BSL-1\.0)$/;
const TARGETS = [
  "wasm32-unknown-unknown",
  "x86_64-unknown-linux-gnu",
  "aarch64-apple-darwin",
  "x86_64-pc-windows-msvc",
];

/**
 * @typedef {{ name: string, version: string, license?: string, authors?: string[], folder: string }} Package
 * @typedef {{ id: string, deps: { pkg: string, dep_kinds: { kind: string | null }[] }[] }} Node
 * @typedef {{ packages: (Package & { id: string, manifest_path: string })[], resolve: { root: string, nodes: Node[] } }} Metadata
 */

/** @returns {Package[]} */
function crates() {
  const call = [
    "metadata",
    "--locked",
    "--format-version=1",
    ...TARGETS.map((target) => `--filter-platform=${target}`),
  ];
  /** @type {Metadata} */
  const { packages, resolve } = JSON.parse(
    execFileSync("cargo", call, { encoding: "utf8", maxBuffer: 1 << 28 }),
  );
  const shipped = new Set([resolve.root]);
  for (const id of shipped) {
    for (const { pkg, dep_kinds } of resolve.nodes.find((node) => node.id === id)?.deps ?? []) {
      if (dep_kinds.some(({ kind }) => kind === null)) shipped.add(pkg);
    }
  }
  return packages
    .filter(({ id }) => shipped.has(id))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/** @returns {Package[]} */
function npmPackages() {
  /** @type {{ packages: Record<string, { version: string, license?: string, dev?: boolean }> }} */
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  return Object.entries(packages)
    .filter(([folder, { dev }]) => folder && !dev)
    .map(([folder, { version, license }]) => ({
      name: folder.replace("node_modules/", ""),
      version,
      license,
      folder,
    }));
}

/** @param {string | undefined} expression in SPDX's syntax */
function isAllowed(expression) {
  const offersOne = (/** @type {string} */ choice) =>
    choice.split(/ OR |\//).some((licence) => ALLOWED.test(licence.trim()));
  return (expression ?? "").replace(/[()]/g, "").split(" AND ").every(offersOne);
}

export function notices() {
  const all = [...crates(), ...npmPackages()];
  const refused = all.filter(({ license }) => !isAllowed(license));
  if (refused.length) throw new Error(`check the licence of ${refused.map(({ name }) => name).join(", ")}`);

  /** @type {Map<string, string[]>} */
  const usersOf = new Map();
  for (const { name, folder } of all) {
    for (const file of readdirSync(folder, { withFileTypes: true })) {
      if (!file.isFile() || !/^(licen[cs]e|copying|copyright|notice)/i.test(file.name)) continue;
      const text = readFileSync(join(folder, file.name), "utf8")
        .replace(/^[ \t]+|\r/gm, "")
        .trim();
      usersOf.set(text, [...(usersOf.get(text) ?? []), name]);
    }
  }
  const credit = (/** @type {Package} */ { name, version, license, authors = [] }) => {
    const names = authors.map((author) => author.replace(/\s*<.*/, "")).join(", ");
    return `${name} ${version}: ${license}${names && ` (${names})`}`;
  };
  const texts = [...usersOf].map(([text, names]) => `${"=".repeat(72)}\n${names.join(", ")}\n\n${text}`);
  return `${["undertone includes the following software.", all.map(credit).join("\n"), ...texts].join("\n\n")}\n`;
}
