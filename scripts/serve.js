// Serves the built site on this machine alone, as a static host would.
import { preview } from "vite";

const server = await preview({
  configFile: false,
  build: { outDir: "dist/site" },
  preview: { host: "127.0.0.1", port: Number(process.env.PORT ?? 8080) },
});
console.log(`undertone is at ${server.resolvedUrls?.local[0]}`);
