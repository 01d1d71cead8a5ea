// Prints the seconds that DuckDB-Wasm takes to start, to load a CSV file, and to group by each text column.
import { build, preview } from "vite";
import { withBrowser } from "./session.js";

const config = {
  configFile: false,
  root: "benches/duckdb",
  logLevel: "error",
  build: { outDir: "../../target/bench/duckdb" },
};
await build(config);
const server = await preview({ ...config, preview: { host: "127.0.0.1" } });

await withBrowser(async (browser) => {
  const page = await browser.newPage();
  await page.goto(server.resolvedUrls.local[0]);
  await page.waitForFunction(() => window.measure, null, { polling: 50 });
  await page.setInputFiles("input", process.argv[2]);
  return page.evaluate(() => window.measure());
}).finally(() => server.close());
