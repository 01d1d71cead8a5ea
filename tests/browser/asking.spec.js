import { readFileSync } from "node:fs";
import { expect, made, test } from "./operator.js";
import { CLUSTER, DISK, HOSTS, LOG } from "./stories.js";

test.beforeEach(({ operator }) => operator.visit());

test("a brushed range shows what is slower there, and which metrics changed", async ({ page, operator }) => {
  await operator.open(LOG, HOSTS);
  await operator.drag("timeline", [0.52, 0.5], [0.99, 0.5]);
  await expect(operator.main).toContainText(/What is different from 14:0\d to 15:5\d/);
  await expect(operator.cards.first()).toContainText("/api/checkout on web-3");
  await expect(page.getByRole("table", { name: "Metrics that changed" }).locator("tbody tr")).toHaveText([
    /web-3 iowait/,
  ]);
  await operator.press("Compare with before");
  await expect(operator.cards.first()).toContainText("/api/checkout on web-3");
  await page.getByRole("combobox", { name: "Times in" }).focus();
  await page.getByRole("combobox", { name: "Times in" }).selectOption("Asia/Tokyo");
  await expect(page.getByRole("textbox", { name: "Before" })).toHaveValue(/^time<2026-03-02 23:0/);
  await expect(operator.cards.first()).toContainText("/api/checkout on web-3");
});

test("a side that was typed follows the zone, and Back", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.view("compare");
  const before = page.getByRole("textbox", { name: "Before" });
  await before.fill("time<13:00");
  await before.press("Enter");
  await operator.reaches("ready");
  await page.getByRole("combobox", { name: "Times in" }).focus();
  await page.getByRole("combobox", { name: "Times in" }).selectOption("Asia/Tokyo");
  await expect(before).toHaveValue(/22:00/);
  await page.goBack();
  await expect(before).toHaveValue("time<13:00");
});

test("a chart under more is drawn when that is opened", async ({ page, operator }) => {
  const rows = Array.from({ length: 6000 }, (_, row) => {
    const route = row % 40;
    return `/r${route},${(route < 4 ? 900 : 20) + ((row * 7) % 13)}\n`;
  });
  await operator.open(made("slow.csv", `route,duration_ms\n${rows.join("")}`));
  const canvas = page.locator("details.more canvas").first();
  const isDrawn = () => canvas.evaluate((own) => own.getContext("2d").getImageData(0, 0, 1, 1).data[3] > 0);
  expect(await isDrawn()).toBe(false);
  await page.getByText("2 more").click();
  await expect.poll(isDrawn).toBe(true);
});

test("a box on the heatmap shows what is more common in it", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.drag("heatmap", [0.05, 0], [0.45, 0.2]);
  await expect(
    page.getByRole("table", { name: "More common here" }).locator("tbody tr").first(),
  ).toContainText("/api/reports/export");
});

test("the keyboard alone brushes a range", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.chart("timeline").focus();
  await page.keyboard.press("ArrowRight");
  await expect(page.locator(".readout")).toContainText(/14:0\d.*request rate/s);
  for (let step = 0; step < 22; step++) await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("Enter");
  await expect(operator.main).toContainText("What is different");
  await expect(operator.cards.first()).toContainText("/api/checkout on web-3");
});

test("a value is excluded by a click, and Back undoes it", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.press("host = web-3", operator.cards.first());
  await operator.press("Exclude");
  await expect(page.getByRole("button", { name: "Remove the filter host ≠ web-3" })).toBeVisible();
  await expect(operator.main).toContainText("No change or fault stands out.");
  await page.goBack();
  await expect(operator.cards.first()).toContainText("on web-3");
  await expect(page.locator(".chip")).toHaveCount(0);
});

test("a typed filter shows as chips, and a slip is explained", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.filter("host=web-3 time>14:10");
  await expect(page.locator(".chip")).toHaveText([/host = web-3/, /from 14:10/]);
  await expect(operator.cards.first()).toContainText("is always slow");
  await page.locator(".chip").last().click();
  await expect(operator.cards.first()).toContainText(/Since 14:0\d, \/api\/checkout/);
  await operator.filter("host=web-9");
  await expect(page.getByRole("alert")).toContainText("No row has host = web-9");
  await expect(page.getByRole("textbox", { name: "Filter" })).toHaveValue("host=web-9");
});

test("a filter that waits for the worker does not undo what is done meanwhile", async ({
  page,
  operator,
}) => {
  await operator.open(LOG);
  await operator.filter("status=200");
  await expect(page.locator(".chip")).toHaveCount(1);
  const box = page.getByRole("textbox", { name: "Filter" });
  await box.fill("host=web-3");
  // In one task, so that no answer can come in between.
  await box.evaluate((input) => {
    input.form.requestSubmit();
    document.querySelector(".chip").click();
    input.value += "rou";
  });
  await expect(page.locator(".chip")).toHaveText([/host = web-3/]);
  await expect(box).toHaveValue("rou");
});

test("a finding leads to its evidence and its rows", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.press("Evidence", operator.cards.first());
  await expect(operator.main).toContainText("If it were fixed");
  await page.goBack();
  await operator.press("Rows", operator.cards.first());
  await expect(
    page.locator(".rows tbody tr").filter({ hasText: "/api/checkout" }).filter({ hasText: "web-3" }),
  ).toHaveCount(17);
});

test("the table of rows scrolls to the last of a million", async ({ page, operator }) => {
  const rows = Array.from(
    { length: 1_000_000 },
    (_, row) => `/${row === 999_999 ? "last" : "a"},${1 + (row % 50)}`,
  );
  await operator.open(made("many.csv", `route,duration_ms\n${rows.join("\n")}\n`));
  await operator.view("rows");
  await page.getByRole("region", { name: "Rows" }).focus();
  await page.keyboard.press("End");
  await expect(page.locator(".rows tbody tr").last()).toContainText("/last");
});

test("a click on a mode shows what describes it", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.view("modes");
  await page.mouse.click(...(await operator.point("modes", [0.1, 0.8])));
  await expect(page.getByRole("table", { name: "What sets it apart" })).toContainText("/assets/app.js");
  await expect(page.locator(".rows tbody tr").first()).toContainText("/assets/app.js");
});

test("tables sort, and the paper's method is a switch away", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.view("subsets");
  const kinds = page.getByRole("table", { name: "Every kind of request" });
  await operator.press("Rows", kinds);
  await expect(kinds.locator("tbody tr").first()).toContainText("/api/items/{id}");
  await page.getByRole("combobox", { name: "Method" }).selectOption("paper");
  await expect(page.getByRole("table", { name: "Higher than all other rows" })).toContainText(
    "/api/reports/export",
  );
});

test("two files are compared", async ({ operator }) => {
  const lines = readFileSync(LOG, "utf8").split(/(?<=\n)/);
  const cut = lines.findIndex((line) => line.includes(":14:02:"));
  await operator.open(
    made("new.log", lines.slice(cut).join("")),
    made("old.log", lines.slice(0, cut).join("")),
  );
  await operator.view("compare");
  await expect(operator.page.getByRole("textbox", { name: "Before" })).toHaveValue(/old\.log/);
  await expect(operator.cards.first()).toContainText(/\/api\/checkout on web-3 .* [78](\.\d)?×/);
});

test("clocks that are hours apart are noticed, and the shift finds the metric", async ({
  page,
  operator,
}) => {
  const later = readFileSync(HOSTS, "utf8")
    .replace(/T(\d\d)/g, (_, hour) => `T${Number(hour) + 2}`)
    .replaceAll("Z,", ",");
  await operator.open(made("access.log", readFileSync(LOG)), made("hosts.csv", later));
  await expect(operator.main).toContainText("the metrics 2 h earlier");
  await operator.press("Shift the metrics");
  await expect(operator.cards.first()).toContainText("web-3 iowait % rose");
  await operator.view("files");
  const zone = page.getByLabel("times with no zone are in").last();
  await zone.focus();
  await zone.selectOption("Africa/Johannesburg");
  await expect(page.locator(".chip")).toHaveCount(0);
  await operator.reaches("ready");
  await page.goBack();
  await expect(operator.cards.first()).toContainText("web-3 iowait % rose");
  await expect(page.locator(".chip")).toHaveCount(0);
});

test("times follow the zone that is chosen", async ({ page, operator }) => {
  await operator.open(LOG);
  await page.getByRole("combobox", { name: "Times in" }).focus();
  await page.getByRole("combobox", { name: "Times in" }).selectOption("Asia/Tokyo");
  await expect(operator.cards.first()).toContainText(/Since Mar 2 23:0\d/);
});

test("time axes zoom together, and a cell of the matrix opens its pair", async ({ page, operator }) => {
  await operator.open(CLUSTER);
  await operator.view("correlation");
  expect(await operator.readAt("series", [0.01, 0.5])).toContain("Mar 2");
  await operator.drag("tracking", [0.63, 0.5], [0.74, 0.5]);
  expect(await operator.readAt("series", [0.01, 0.5])).toContain("Mar 7");
  await operator.press("Zoom out");
  expect(await operator.readAt("series", [0.01, 0.5])).toContain("Mar 2");
  await page.mouse.click(...(await operator.point("matrix", [0.98, 0.02])));
  await expect(operator.main.locator(".lead")).toContainText("cache hits %");
});

test("a forecast says when a threshold is reached", async ({ page, operator }) => {
  await operator.open(DISK);
  await operator.view("forecast");
  await page.getByLabel("When does it reach").fill("80");
  await page.keyboard.press("Enter");
  await expect(operator.main.locator(".lead").first()).toContainText(/80% in .*days/);
});
