// Keeps one version of the site's files, whole, so that it opens with the network off.
// Other sites can share the origin, as on GitHub Pages, so the cache is named after this one's path.
const FAMILY = `undertone ${self.registration.scope} `;
const CACHE = `${FAMILY}{{version}}`;
const FILES = ["./", "undertone.html", "manifest.webmanifest", "icon.svg"];

// addAll stores every file or none. An open page needs no more files, so it runs on undisturbed.
async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "reload" })));
  await self.skipWaiting();
}

async function dropOlderVersions() {
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

// Only a visit to another page under this path goes to the network: the app has no more to ask for.
async function answer({ url, mode }) {
  const path = url.replace(/index\.html(?=$|[?#])/, "");
  const stored = await caches.match(path, { cacheName: CACHE, ignoreSearch: true });
  return stored ?? (mode === "navigate" ? fetch(url) : Response.error());
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderVersions()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
