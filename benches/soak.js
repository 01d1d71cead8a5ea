// Loads a file again and again in one page, and prints the spread of the times. A stall shows as an outlier.
import { drop, openPage, withBrowser } from "./session.js";

const [file, loads = "300"] = process.argv.slice(2);

await withBrowser(async (browser) => {
  const page = await openPage(browser);
  const times = [];
  while (times.length < Number(loads)) times.push((await drop(page, file)).analyzing);
  times.sort((a, b) => a - b);
  return {
    loads: times.length,
    median: times[times.length >> 1],
    slowest: times.at(-1),
    workers: page.workers().length,
  };
});
