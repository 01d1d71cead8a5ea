// Prints the seconds that the page takes to start, and to read and analyse a file, and its peak wasm memory.
import { drop, openPage, withBrowser } from "./session.js";

await withBrowser(async (browser) => {
  const page = await openPage(browser);
  const started = () => performance.getEntriesByName("engine started")[0]?.startTime;
  const start = (await (await page.waitForFunction(started, null, { polling: 10 })).jsonValue()) / 1000;
  const { analyzing, ready } = await drop(page, process.argv[2]);
  // Wasm memory never shrinks, so its size is its peak.
  const memory = await page.workers()[0].evaluate(() => self.wasmMemory.buffer.byteLength);
  return { start, read: analyzing, ready, memory };
});
