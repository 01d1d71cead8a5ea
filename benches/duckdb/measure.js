// The build with one thread is the one that runs without special headers, as undertone does.
import { AsyncDuckDB, DuckDBDataProtocol, VoidLogger } from "@duckdb/duckdb-wasm";
import workerUrl from "@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js?url";
import moduleUrl from "@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url";

const database = new AsyncDuckDB(new VoidLogger(), new Worker(workerUrl));
await database.instantiate(new URL(moduleUrl, location.href).href);
const link = await database.connect();
await link.query("SET autoinstall_known_extensions = false; SET autoload_known_extensions = false");
const start = performance.now() / 1000;

async function timed(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

window.measure = async () => {
  const load = await timed(async () => {
    // Direct reads are its fast path, by a factor of ten.
    await database.registerFileHandle(
      "rows.csv",
      document.querySelector("input").files[0],
      DuckDBDataProtocol.BROWSER_FILEREADER,
      true,
    );
    await link.query("CREATE TABLE rows AS FROM read_csv('rows.csv')");
  });
  const texts = await link.query(
    "SELECT column_name FROM duckdb_columns() WHERE table_name = 'rows' AND data_type = 'VARCHAR'",
  );
  const group = await timed(async () => {
    for (const { column_name } of texts.toArray()) {
      await link.query(
        `SELECT "${column_name}", avg(duration_ms), quantile_disc(duration_ms, 0.95) FROM rows GROUP BY ALL`,
      );
    }
  });
  return { start, load, group };
};
