import { defineConfig } from "@playwright/test";
import { launchOptions } from "./chromium.js";

export default defineConfig({
  outputDir: "../../test-results",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  workers: 1,
  reporter: "list",
  forbidOnly: true,
  use: { launchOptions, viewport: { width: 1366, height: 768 }, timezoneId: "UTC" },
});
