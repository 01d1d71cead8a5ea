import { defineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

// scripts/package.js turns this one page into the site and the single file.
export default defineConfig({
  plugins: [viteSingleFile()],
  publicDir: false,
  // Chromium refuses a module worker made from a blob when the page is opened from disk.
  worker: { format: "iife" },
  build: { outDir: "target/bundle", emptyOutDir: true, modulePreload: false, target: "es2022" },
});
