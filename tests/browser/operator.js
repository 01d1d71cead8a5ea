// Uses the page as an operator does. Every test also proves that the page asked for nothing and threw nothing.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { test as base, expect } from "@playwright/test";

export { expect };
export const SINGLE_FILE = pathToFileURL(resolve("dist/undertone.html")).href;

export const made = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

class Operator {
  constructor(page) {
    this.page = page;
    this.cards = page.locator(".card");
    this.main = page.getByRole("main");
  }

  async visit(url = SINGLE_FILE) {
    await this.page.goto(url);
    await this.reaches("empty");
  }

  reaches(state) {
    return expect(this.page.locator("body")).toHaveAttribute("data-state", state);
  }

  pick(...files) {
    return this.page.locator("input[type=file]").first().setInputFiles(files);
  }

  async open(...files) {
    await this.pick(...files);
    await this.reaches("ready");
  }

  /** A drag from the desktop, through the browser's own input path. */
  async drop(...files) {
    const browser = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: files.map((file) => resolve(file)), dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await browser.send("Input.dispatchDragEvent", { type, x: 40, y: 500, data });
    }
    await expect(this.cards.first()).toBeVisible();
    await this.reaches("ready");
  }

  async press(name, within = this.page) {
    await within.getByRole("button", { name, exact: true }).first().click();
    await this.reaches("ready");
  }

  async view(name) {
    await this.page.locator(`[data-view=${name}]`).click();
    await this.reaches("ready");
  }

  async filter(typed) {
    await this.page.getByRole("textbox", { name: "Filter" }).pressSequentially(typed);
    await this.page.keyboard.press("Enter");
  }

  chart(id) {
    return this.page.locator(`canvas[data-chart=${id}]`).first();
  }

  /** A point given as shares of the chart's plotted area. */
  async point(id, [across, down]) {
    await this.chart(id).scrollIntoViewIfNeeded();
    const { x, y, width, height } = await this.chart(id).boundingBox();
    return [x + 62 + across * (width - 72), y + 8 + down * (height - 28)];
  }

  async drag(id, from, to) {
    await this.page.mouse.move(...(await this.point(id, from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.point(id, to)), { steps: 4 });
    await this.page.mouse.up();
    await this.reaches("ready");
  }

  async readAt(id, at) {
    await this.page.mouse.move(...(await this.point(id, at)));
    return this.page.locator(".readout").innerText();
  }

  /** How many pixels are in colour: axes and labels are grey, so only data count. */
  inkOn(id) {
    return this.chart(id).evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((red, at) => at % 4 === 0 && Math.abs(red - data[at + 2]) > 50).length;
    });
  }

  async saves(name) {
    const download = this.page.waitForEvent("download");
    await this.page.getByRole("button", { name }).first().click();
    return readFileSync(await (await download).path());
  }
}

export const test = base.extend({
  operator: async ({ page, context }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(`a script ran: ${dialog.message()}`));
    context.on("request", (request) => {
      const own =
        /^(blob|data):|\/(undertone\/|undertone\.html|service-worker\.js|manifest\.webmanifest|icon\.svg)$/;
      if (!own.test(request.url()) || request.method() !== "GET") faults.push(`asked for ${request.url()}`);
    });
    await use(new Operator(page));
    expect(faults).toEqual([]);
  },
});
