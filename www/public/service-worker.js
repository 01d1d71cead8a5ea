// Keeps one version of the site's files, whole, so that it opens with the network off.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

// Other sites can share the origin, as on GitHub Pages, so the cache is named after this one's path.
const FAMILY = `undertone ${worker.registration.scope} `;
const CACHE = `${FAMILY}{{version}}`;
const FILES = ["./", "undertone.html", "manifest.webmanifest", "icon.svg"];

// addAll stores every file or none. An open page needs no more files, so it runs on undisturbed.
async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "reload" })));
  await worker.skipWaiting();
}

async function dropOlderVersions() {
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

// Only a visit to another page under this path goes to the network: the app has no more to ask for.
/** @param {Request} request */
async function answer({ url, mode }) {
  const path = url.replace(/index\.html(?=$|[?#])/, "");
  const stored = await caches.match(path, { cacheName: CACHE, ignoreSearch: true });
  return stored ?? (mode === "navigate" ? fetch(url) : Response.error());
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOlderVersions()));
worker.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
