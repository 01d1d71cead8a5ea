// The main journeys in the system's own Firefox and WebKit, which Playwright cannot drive.
//   make test-other-browsers
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { Builder, By, Key } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { hostSite } from "./host.js";
import { HOSTS, LOG } from "./stories.js";

writeFileSync(`${HOSTS}.gz`, gzipSync(readFileSync(HOSTS)));

const BROWSERS = {
  Firefox: ["geckodriver", { browserName: "firefox", "moz:firefoxOptions": { args: ["-headless"] } }],
  WebKit: ["WebKitWebDriver", { browserName: "MiniBrowser" }],
};

async function journeys(browser, url) {
  const find = (selector) =>
    browser.wait(async () => (await browser.findElements(By.css(selector)))[0], 30_000, selector);
  const shows = (pattern) =>
    browser.wait(
      async () => pattern.test(await browser.executeScript(() => document.querySelector("main").textContent)),
      30_000,
      String(pattern),
    );
  const press = async (name) => (await browser.findElement(By.xpath(`//button[.="${name}"]`))).click();
  await browser.get(url);
  await find("body[data-state=empty]");
  await (await find("input[type=file]")).sendKeys(`${LOG}\n${HOSTS}.gz`);
  await find("body[data-state=ready]");
  await shows(/\/api\/checkout on web-3 .*iowait/);

  for (const [view, chart] of Object.entries({
    correlation: "tracking",
    forecast: "acf",
    modes: "modes",
    subsets: "subsets",
  })) {
    await (await find(`[data-view=${view}]`)).click();
    const colours = (canvas) =>
      new Set(
        new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer),
      ).size;
    assert.ok((await browser.executeScript(colours, await find(`canvas[data-chart=${chart}]`))) > 8, view);
  }

  await (await find("[data-view=findings]")).click();
  const origin = await find("canvas[data-chart=timeline]");
  await browser
    .actions()
    .move({ origin, x: 35 })
    .press()
    .move({ origin, x: 100 })
    .move({ origin, x: 170 })
    .release()
    .perform();
  await shows(/What is different.*\/api\/checkout on web-3/s);
  await press("Its rows");
  await shows(/1 to 17 of.*\/api\/reports\/export/s);
  await press("Findings");
  await (await find("input[name=filter]")).sendKeys("host!=web-3", Key.ENTER);
  await shows(/No change or fault stands out|iowait/);
  await find(".chip");
  await browser.executeScript("history.back()");
  await shows(/checkout on web-3/);

  const outcome = await browser.executeAsyncScript(
    (url, done) =>
      fetch(url, { mode: "no-cors" }).then(
        () => done("connected"),
        () => done("blocked"),
      ),
    url.startsWith("http") ? url : "data:,x",
  );
  assert.equal(outcome, "blocked");
}

for (const [name, [program, capabilities]] of Object.entries(BROWSERS)) {
  test(`the single file and the site work in ${name}`, { timeout: 240_000 }, async () => {
    const [site, port] = [await hostSite(), await findFreePort("127.0.0.1")];
    const driver = spawn(program, [`--port=${port}`], { stdio: "ignore" });
    await once(driver, "spawn");
    const server = `http://127.0.0.1:${port}`;
    while (!(await fetch(`${server}/status`).catch(() => undefined))) await sleep(100);
    let browser;
    try {
      browser = await new Builder().usingServer(server).withCapabilities(capabilities).build();
      await browser.manage().window().setRect({ width: 1366, height: 850 });
      for (const url of [pathToFileURL(resolve("dist/undertone.html")).href, site.url])
        await journeys(browser, url);
    } finally {
      await browser?.quit();
      driver.kill();
      await site.stop();
    }
  });
}
