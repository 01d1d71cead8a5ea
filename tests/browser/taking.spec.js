import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, made, test } from "./operator.js";
import { HOSTS, LOG } from "./stories.js";

test.beforeEach(({ operator }) => operator.visit());

test("findings leave as a report, Markdown and JSON", async ({ operator }) => {
  await operator.open(LOG, HOSTS);
  const first = await operator.cards.first().locator("> div > p").innerText();
  await operator.press("Export");
  const report = String(await operator.saves("Report, as one HTML file"));
  expect(report).toContain(first);
  expect(report.match(/<svg/g).length).toBeGreaterThan(10);
  expect(report).not.toContain("198.51.100.");
  expect(String(await operator.saves("Findings, as Markdown"))).toContain(`1. ${first}`);
  expect(JSON.parse(await operator.saves("Results, as JSON")).findings[0].text).toBe(first);
});

test("a report has rows only when asked, and aliases then hide the addresses", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.press("Export");
  await page.getByLabel("Include the slowest rows").check();
  expect(String(await operator.saves("Report"))).toContain("198.51.100.");
  await page.getByLabel("Replace users and addresses").check();
  const report = String(await operator.saves("Report"));
  expect(report).toMatch(/address-\d+/);
  expect(report).not.toContain("198.51.100.");
});

test("charts leave as PNG and SVG, and tables as CSV", async ({ operator }) => {
  await operator.open(LOG);
  await operator.view("subsets");
  const png = await operator.saves("Save as PNG");
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 1800]);
  expect(String(await operator.saves("Save as SVG"))).toMatch(/^<svg.*similar rows/s);
  expect(String(await operator.saves("Save as CSV: Every kind"))).toContain("/api/reports/export");
  expect(String(await operator.saves("Save as CSV: Its rows")).split("\n")[1]).toMatch(
    /^"2026-03-02T1[45].*web-3/,
  );
});

test("a file's text stays text, and the browser keeps none of it", async ({ page, operator }, {
  outputDir,
}) => {
  const hostile = "=1+1<img/src=x/onerror=alert(1)>";
  await operator.open(made("access.log", readFileSync(LOG, "utf8").replaceAll("web-3", hostile)));
  await expect(operator.cards.first()).toContainText(hostile);
  await operator.press("Rows", operator.cards.first());
  await expect(page.locator(".rows")).toContainText(hostile);
  await expect(page.locator("img")).toHaveCount(0);
  expect(String(await operator.saves("Save as CSV"))).toContain(`"'${hostile}"`);

  const stored = async () => [
    localStorage.length,
    sessionStorage.length,
    await indexedDB.databases(),
    typeof history.state,
    location.hash,
  ];
  expect(await page.evaluate(stored)).toEqual([0, 0, [], "number", ""]);

  await operator.press("Export");
  mkdirSync(outputDir, { recursive: true });
  writeFileSync(`${outputDir}/undertone.html`, await operator.saves("Report"));
  await page.goto(pathToFileURL(`${outputDir}/undertone.html`).href);
  await expect(page.locator("article").first()).toContainText(hostile);
  await expect(page.locator("img, script")).toHaveCount(0);
});
