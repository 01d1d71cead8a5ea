// Prints the seconds that each interaction and export takes in the page, on a request file from inputs.py.
import { drop, openPage, settled, withBrowser } from "./session.js";

await withBrowser(async (browser) => {
  const page = await openPage(browser);
  const times = { "first analysis, from the drop": (await drop(page, process.argv[2])).ready };
  const answer = async (name, action) => {
    await action();
    times[name] = (await settled(page)).ready;
  };
  const view = (name) => page.click(`[data-view=${name}]`);

  const filter = (typed) =>
    answer(`filter ${typed}`, async () => {
      await page.getByRole("textbox", { name: "Filter" }).fill(typed);
      await page.keyboard.press("Enter");
    });
  const unfilter = (name) => answer(name, () => page.locator(".chip").first().click());

  // The broadest come first, while the code that filters is still cold.
  await filter("host!=web-3");
  await filter("method!=PUT");
  await unfilter("take the first of those off");
  await unfilter("take the other off");
  for (const typed of ["time>12:00", "host=web-7"]) {
    await filter(typed);
    await page.click(".chip");
    await settled(page);
  }

  /** The slowest tenth of the events' handling and drawing, which must fit in a frame. */
  const perEvent = (chart, type) =>
    page
      .locator(`canvas[data-chart=${chart}]`)
      .first()
      .evaluate(async (canvas, type) => {
        const [{ x, y }, spent] = [canvas.getBoundingClientRect(), []];
        for (let step = 0; step < 40; step++) {
          await new Promise(requestAnimationFrame);
          const began = performance.now();
          const init = {
            clientX: x + 100 + 5 * step,
            clientY: y + 40,
            ctrlKey: true,
            deltaY: step % 8 < 4 ? -1 : 1,
          };
          canvas.dispatchEvent(type === "wheel" ? new WheelEvent(type, init) : new PointerEvent(type, init));
          await new Promise((done) => setTimeout(done));
          spent.push(performance.now() - began);
        }
        return spent.sort((a, b) => a - b)[36] / 1000;
      }, type);
  times.hover = await perEvent("heatmap", "pointermove");
  times.zoom = await perEvent("heatmap", "wheel");

  const brush = async (from, to) => {
    const { x, y, width, height } = await page.locator("canvas[data-chart=heatmap]").boundingBox();
    await page.mouse.move(x + from[0] * width, y + from[1] * height);
    await page.mouse.down();
    await page.mouse.move(x + to[0] * width, y + to[1] * height);
    await page.mouse.up();
  };
  await answer("brush a range", () => brush([0.65, 0.5], [0.95, 0.5]));
  await answer("box on the heatmap", () => brush([0.65, 0.05], [0.95, 0.3]));
  for (const name of ["subsets", "modes", "correlation", "forecast", "compare", "rows", "findings"]) {
    await answer(`open ${name}`, () => view(name));
  }

  await page.getByRole("button", { name: "Export" }).click();
  for (const name of [
    "Report",
    "Findings, as Markdown",
    "Results, as JSON",
    "Close",
    "Save as PNG",
    "Save as SVG",
  ]) {
    const download = name === "Close" ? undefined : page.waitForEvent("download");
    await page.getByRole("button", { name }).first().click();
    if (await download)
      times[`export: ${name}`] = await page.evaluate(() => (performance.now() - window.marks.began) / 1000);
  }
  return times;
});
