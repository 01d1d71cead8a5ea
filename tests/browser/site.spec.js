import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { hostSite } from "./host.js";
import { test as base, expect, SINGLE_FILE } from "./operator.js";
import { CLUSTER, HOSTS, LOG } from "./stories.js";

const test = base.extend({
  site: async ({ browserName: _ }, use) => {
    const site = await hostSite();
    await use(site);
    await site.stop();
  },
});

test("the single file stays under 2.5 MB", () => {
  expect(readFileSync("dist/undertone.html").length).toBeLessThan(2_500_000);
});

const controlled = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

test("the site takes a drop under a sub-path, and is asked for nothing but its own files", async ({
  page,
  operator,
  site,
}) => {
  await operator.visit(site.url);
  await controlled(page);
  await operator.drop(LOG, HOSTS);
  await expect(operator.cards.first()).toContainText("/api/checkout on web-3");
  for (const view of ["subsets", "modes", "correlation", "forecast", "compare", "rows", "files"])
    await operator.view(view);
  await operator.press("Export");
  await operator.saves("Report");
  const files = ["", "icon.svg", "manifest.webmanifest", "service-worker.js", "undertone.html"];
  expect([...new Set(site.asked)].sort()).toEqual(files.map((file) => `/tools/undertone/${file}`));
});

test("the site can be installed, and works with the server gone after one visit", async ({
  page,
  context,
  operator,
  site,
}) => {
  await operator.visit(site.url);
  await controlled(page);
  const browser = await context.newCDPSession(page);
  const { installabilityErrors } = await browser.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);

  const download = page.waitForEvent("download");
  await page.getByText("Download as one file").click();
  expect(readFileSync(await (await download).path()).equals(readFileSync("dist/undertone.html"))).toBe(true);

  await site.stop();
  await operator.visit(site.url);
  await operator.open(CLUSTER);
  await expect(operator.cards.first()).toContainText("web-2");
});

test("an update replaces every file together, and leaves loaded data alone", async ({
  page,
  operator,
  site,
}) => {
  await operator.visit(site.url);
  await controlled(page);
  await operator.open(CLUSTER);
  const later = new Date(Date.now() + 60_000);
  for (const [file, from, to] of [
    ["index.html", "<title>undertone", "<title>newer"],
    ["undertone.html", "<title>undertone", "<title>newer"],
    ["service-worker.js", /FAMILY}\w+/, "FAMILY}newer"],
  ]) {
    writeFileSync(`${site.folder}/${file}`, readFileSync(`${site.folder}/${file}`, "utf8").replace(from, to));
    utimesSync(`${site.folder}/${file}`, later, later);
  }
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await expect.poll(() => page.evaluate(() => caches.keys())).toEqual([expect.stringMatching(/newer$/)]);
  await operator.view("correlation");
  await expect(operator.main).toContainText("web-2 cpu %");

  await site.stop();
  for (const file of ["", "undertone.html"]) {
    await operator.visit(site.url + file);
    await expect(page).toHaveTitle("newer");
  }
});

for (const form of ["site", "single file"]) {
  test(`the ${form}'s policy blocks a connection from the page and from its worker`, async ({
    page,
    site,
  }) => {
    await page.goto(form === "site" ? site.url : SINGLE_FILE);
    await expect.poll(() => page.workers().length).toBe(1);
    const attempt = (url) =>
      new Promise((resolve) => {
        addEventListener("securitypolicyviolation", (violation) => resolve(violation.effectiveDirective));
        fetch(url, { mode: "no-cors" }).then(
          () => resolve("connected"),
          () => {},
        );
      });
    for (const scope of [page, page.workers()[0]])
      expect(await scope.evaluate(attempt, `${site.url}leak`)).toBe("connect-src");
    expect(site.asked.filter((path) => path.includes("leak"))).toEqual([]);
  });
}
