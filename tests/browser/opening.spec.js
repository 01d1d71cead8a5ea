import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, made, test } from "./operator.js";
import { CLUSTER, HOSTS, LOG, undertone } from "./stories.js";

test.beforeEach(({ operator }) => operator.visit());

test("one drop names the cause, as the command line does", async ({ operator }) => {
  await operator.drop(LOG, HOSTS);
  await expect(operator.cards.first()).toContainText(
    /Since 14:0\d, \/api\/checkout on web-3 takes [78].*web-3 iowait % rose/,
  );
  await expect(operator.cards.filter({ hasText: "/api/reports/export is always slow" })).toBeInViewport();
  const { findings } = JSON.parse(undertone("analyze", LOG, HOSTS, "--json"));
  expect(await operator.cards.locator("> div > p").allTextContents()).toEqual(
    findings.map(({ text }) => text),
  );
});

test("a log alone gives all four analyses", async ({ operator }) => {
  await operator.open(made("access.log.gz", gzipSync(readFileSync(LOG))));
  for (const [view, chart] of Object.entries({
    correlation: "tracking",
    forecast: "acf",
    modes: "modes",
    subsets: "subsets",
  })) {
    await operator.view(view);
    expect(await operator.inkOn(chart), view).toBeGreaterThan(200);
  }
});

for (const [example, story] of [
  ["A bad deploy", /\/api\/checkout on web-3/],
  ["A starved server", /Mar 7 \d\d:\d\d, web-2 cpu % stopped moving with/],
  ["A disk filling up", /disk used % .*90% in /],
]) {
  test(`the example "${example}" tells its story`, async ({ page, operator }) => {
    await page.getByRole("button", { name: example }).click();
    await expect(operator.cards.first()).toContainText(story);
  });
}

test("pasted text is read", async ({ page, context, operator }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((text) => navigator.clipboard.writeText(text), readFileSync(CLUSTER, "utf8"));
  await page.keyboard.press("Control+V");
  await expect(operator.main).toContainText("pasted text");
  await expect(operator.cards.first()).toContainText("web-2");
});

test("a folder's files are told apart by their paths", async ({ operator }, { outputDir }) => {
  const lines = readFileSync(LOG, "utf8").trim().split("\n");
  for (const host of ["web-1", "web-2", "web-3"]) {
    mkdirSync(`${outputDir}/logs/${host}`, { recursive: true });
    const own = lines.filter((line) => line.endsWith(host)).map((line) => line.replace(/ host=.*/, "\n"));
    writeFileSync(`${outputDir}/logs/${host}/access.log`, own.join(""));
  }
  await operator.drop(`${outputDir}/logs`);
  await expect(operator.cards.first()).toContainText(/\/api\/checkout .*web-3/);
});

test("a file that cannot be used names its cause, and what was loaded stays", async ({ page, operator }) => {
  await operator.open(CLUSTER);
  const noise = Array.from({ length: 5000 }, (_, at) => (at * at * 31 + at * 7) % 256);
  for (const [file, cause] of [
    [made("empty.csv", ""), /empty\.csv.*empty/],
    [made("photo.bin", noise), /photo\.bin.*(binary|not text)/],
    [made("cut.gz", gzipSync(readFileSync(LOG)).subarray(0, 14)), /cut\.gz/],
  ]) {
    await operator.pick(file);
    await expect(page.getByRole("alert")).toContainText(cause);
    await operator.reaches("error");
    await operator.view("correlation");
    await expect(operator.main).toContainText("web-2 cpu %");
  }
});

test("too few rows are said to be too few", async ({ operator }) => {
  await operator.open(
    made("few.csv", "time,route,duration_ms\n2026-03-02T10:00:00Z,/a,5\n2026-03-02T10:00:01Z,/b,7\n"),
  );
  await expect(operator.main).toContainText(/too few/i);
  for (const view of ["subsets", "modes", "correlation", "forecast", "compare", "rows", "files"]) {
    await operator.view(view);
    await expect(operator.main).not.toContainText(/NaN|undefined/);
  }
});

test("cancel ends the work and keeps what was loaded", async ({ page, operator }, { outputDir }) => {
  await operator.open(CLUSTER);
  mkdirSync(outputDir, { recursive: true });
  // Gigabytes once unpacked, so that it is still being read when the button is pressed.
  writeFileSync(`${outputDir}/big.log.gz`, Buffer.concat(Array(300).fill(gzipSync(readFileSync(LOG)))));
  await operator.pick(`${outputDir}/big.log.gz`);
  await expect(page.getByRole("progressbar", { name: "Reading" })).toBeVisible();
  await operator.press("Cancel");
  await operator.view("files");
  await expect(operator.main).toContainText("cluster.csv");
  await expect(operator.main).not.toContainText("big.log.gz");
});

test("closing the files ends the worker that held them", async ({ page, operator }) => {
  await operator.open(CLUSTER);
  const closed = page.workers()[0].waitForEvent("close");
  await operator.view("files");
  await page.getByRole("button", { name: "Close cluster.csv" }).click();
  await closed;
  await operator.reaches("empty");
});

test("an open question is settled with one click", async ({ operator }) => {
  const lines = readFileSync(LOG, "utf8").replace(/rt=(\d+)\.(\d+) host=.*/g, (_, whole, part) =>
    Number(`${whole}${part}`),
  );
  await operator.open(made("bare.log", lines));
  await operator.view("modes");
  await expect(operator.main).toContainText(/\d (µs|ms|s)\?/);
  await operator.press(/^milliseconds/);
  await expect(operator.main).toContainText("3 ms");
  await expect(operator.main).not.toContainText(/\d (µs|ms|s)\?/);
});

test("a column's role can be changed, and everything follows", async ({ page, operator }) => {
  await operator.open(LOG);
  await operator.view("files");
  await page.getByLabel("Role of host").selectOption("ignored");
  await operator.reaches("ready");
  await operator.view("findings");
  await expect(operator.cards.filter({ hasText: "Since 14:0" })).toContainText("/api/checkout");
  await expect(operator.main).not.toContainText("web-3");
});

test("a filter on a column that is ignored says so, and the file can still be closed", async ({
  page,
  operator,
}) => {
  await operator.open(LOG, HOSTS);
  await operator.filter("host=web-3");
  await expect(page.locator(".chip")).toHaveCount(1);
  await operator.view("files");
  await page.getByLabel("Role of host").selectOption("ignored");
  await expect(page.locator(".chip")).toHaveText([/not applied.*host = web-3/]);
  await operator.reaches("ready");
  await page.getByRole("button", { name: /^Close .*\.log/ }).click();
  await expect(page.getByLabel("Role of host")).toHaveCount(0);
  await operator.reaches("ready");
});

test("a log that nothing recognises is read with a pasted format", async ({ page, operator }) => {
  await operator.pick(
    made("odd.log", Array.from({ length: 60 }, (_, at) => `job${at % 3}~~took~${10 + at}\n`).join("")),
  );
  await page.getByText("It is a log in a format of my own").click();
  await page.getByLabel("Your own log format").fill("(?<route>\\w+)~~took~(?<duration_ms>\\d+)");
  await operator.press("Read with this format");
  await expect(operator.main).toContainText("60 requests");
});

test("a browser without SIMD is told what it lacks", async ({ page, operator }) => {
  await page.addInitScript(() => (WebAssembly.validate = () => false));
  await page.reload();
  await operator.reaches("error");
  await expect(page.getByRole("alert")).toContainText("needs WebAssembly SIMD");
});

test("a correction keeps the filters, and one that is refused does not stay on show", async ({
  page,
  operator,
}) => {
  await operator.open(LOG);
  await operator.filter("host=web-3");
  await operator.view("files");
  await page.getByLabel("Role of bytes").selectOption("ignored");
  await operator.reaches("ready");
  await expect(page.locator(".chip")).toHaveText([/host = web-3/]);
  await page.getByLabel("Role of host").selectOption("time");
  await operator.reaches("error");
  await expect(page.getByLabel("Role of host")).toHaveValue("dimension");
  await page.goBack();
  await page.goBack();
  await expect(page.locator(".chip")).toHaveCount(0);
});
