import axe from "axe-core";
import { expect, test } from "./operator.js";
import { HOSTS, LOG } from "./stories.js";

const VIEWS = ["findings", "subsets", "modes", "correlation", "forecast", "compare", "rows", "files"];

async function violations(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)}`);
}

for (const colorScheme of ["light", "dark"]) {
  test(`axe-core finds nothing in the ${colorScheme} theme`, async ({ page, operator }) => {
    await page.emulateMedia({ colorScheme });
    await operator.visit();
    expect(await violations(page)).toEqual([]);
    await operator.open(LOG, HOSTS);
    for (const view of VIEWS) {
      await operator.view(view);
      expect(await violations(page), view).toEqual([]);
    }
    await operator.press("Export");
    expect(await violations(page)).toEqual([]);
  });
}

test.describe("on a narrow, dense screen", () => {
  test.use({ viewport: { width: 400, height: 800 }, deviceScaleFactor: 2 });

  test("nothing sticks out, and charts have a pixel for each of the screen's", async ({ page, operator }) => {
    await operator.visit();
    await operator.open(LOG, HOSTS);
    expect(await operator.chart("heatmap").evaluate((canvas) => canvas.width / canvas.clientWidth)).toBe(2);
    for (const view of VIEWS) {
      await operator.view(view);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBeLessThanOrEqual(400);
    }
  });
});
