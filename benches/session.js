// The single file in Chromium, with a stopwatch on its states.
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { launchOptions } from "../tests/browser/chromium.js";

export async function withBrowser(work) {
  const browser = await chromium.launch(launchOptions);
  try {
    console.log(JSON.stringify(await work(browser)));
  } finally {
    await browser.close();
  }
}

function stopwatch() {
  window.marks = {};
  for (const type of ["change", "submit", "click", "pointerup"]) {
    addEventListener(type, () => (window.marks = { began: performance.now() }), true);
  }
  const note = () => (window.marks[document.body.dataset.state] ??= performance.now());
  new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["data-state"] });
}

export async function openPage(browser) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, offline: true });
  page.setDefaultTimeout(300_000);
  await page.addInitScript(stopwatch);
  await page.goto(pathToFileURL("dist/undertone.html").href);
  return page;
}

/** The seconds from the last input event to each state that followed it. */
export async function settled(page) {
  await page.waitForFunction(() => window.marks.ready || window.marks.error, null, { polling: 50 });
  const { began, error, ...marks } = await page.evaluate(() => window.marks);
  if (error) throw new Error(await page.getByRole("alert").innerText());
  return Object.fromEntries(Object.entries(marks).map(([state, time]) => [state, (time - began) / 1000]));
}

export async function drop(page, file) {
  await page.locator("input[type=file]").first().setInputFiles(file);
  return settled(page);
}
