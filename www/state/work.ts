// Reading files and computing pages, such that a failure or a cancel returns to what was there.
import { batch } from "@preact/signals";
import type { Place, ReadOptions } from "../engine/module";
import { Session } from "../engine/session";
import {
  chips,
  type Loaded,
  loaded,
  messages,
  type Position,
  page,
  position,
  progress,
  recovering,
  START,
  status,
  unread,
  zoom,
} from "./signals";

/** The default analyses that the findings do not already need. */
const DEFAULT_VIEWS: Place[] = [{ view: "correlation" }, { view: "forecast" }];

/** What was on show when the page was last at rest. */
let settled = snapshot();
/** The worker that is reading, until its files are on show. */
let reader: Session | undefined;
/** Counts requests, so that the answer to an overtaken one is dropped. */
let latest = 0;

function snapshot() {
  return { loaded: loaded.peek(), position: position.peek(), page: page.peek(), chips: chips.peek() };
}

function settle(): void {
  if (settled.loaded !== loaded.value) settled.loaded?.session.end();
  settled = snapshot();
  reader = undefined;
  recovering.value = false;
  status.value = loaded.value ? "ready" : "empty";
  Session.prepare();
}

function restore(): void {
  latest++;
  reader?.end();
  batch(() => {
    loaded.value = settled.loaded;
    position.value = settled.position;
    page.value = settled.page;
    chips.value = settled.chips;
    settle();
  });
}

export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.name !== "RuntimeError") return error.message;
  return "The analysis stopped, most likely for want of memory. Open fewer files, or lower the row limit under Files.";
}

function fail(...reasons: string[]): void {
  restore();
  messages.value = reasons;
  status.value = "error";
}

/** Shows the position's page, the findings in stages as they come. False if it was overtaken. */
async function compute({ session }: Loaded, { place, scope }: Position, staged: boolean): Promise<boolean> {
  const request = ++latest;
  const stages =
    staged && place.view === "findings" && !place.brush ? (["timeline", "requests"] as const) : [];
  // All is asked at once, so that the worker goes on while the page is drawn. Answers come in this order.
  const selecting = session.ask((api) => api.select(scope));
  const shown = [...stages, undefined].map(async (stage) => {
    const [selected, answer] = await Promise.all([
      selecting,
      session.ask((api) => (stage ? api.preview(stage) : api.page(place))),
    ]);
    if (request !== latest || !answer) return;
    batch(() => {
      if (staged || page.value?.place.view !== place.view) zoom.value = undefined;
      chips.value = selected;
      page.value = answer;
    });
  });
  status.value = "analyzing";
  await Promise.all(shown);
  return request === latest;
}

export async function show(next: Position): Promise<void> {
  const data = loaded.value;
  if (!data || status.value === "reading") return;
  const computing = compute(data, next, next.scope !== position.value.scope);
  position.value = next;
  messages.value = [];
  unread.value = [];
  try {
    if (await computing) settle();
  } catch (error) {
    // A trap leaves the module in no state to go on, but the files can be read again.
    if (error instanceof Error && error.name === "RuntimeError") await reopen(data);
    else await data.session.ask((api) => api.select(settled.position.scope));
    fail(explain(error));
  }
}

/** Reads the files in a new worker. The old one lives until the new one has answered. */
export async function read(files: File[], options: ReadOptions, start: Position): Promise<void> {
  restore();
  const session = Session.take();
  reader = session;
  batch(() => {
    messages.value = [];
    unread.value = [];
    progress.value = 0;
    status.value = "reading";
  });
  const total = files.reduce((sum, file) => sum + file.size, 0);
  try {
    const { receipts, refused } = await session.read(files, options, (bytes) => {
      progress.value = bytes / total;
    });
    const kept = files.filter((_, index) => !refused.has(index));
    unread.value = files.filter((_, index) => refused.has(index));
    const nothingNew = kept.every((file) => settled.loaded?.files.includes(file));
    if (refused.size && (nothingNew || !kept.length)) return fail(...refused.values());
    const data = { session, files: kept, options, receipts };
    batch(() => {
      loaded.value = data;
      position.value = start;
      page.value = undefined;
      messages.value = [...refused.values()];
    });
    if (!(await compute(data, start, true))) return;
    const request = latest;
    for (const place of DEFAULT_VIEWS) {
      if (request === latest) await session.ask((api) => api.page(place));
    }
    if (request === latest) settle();
  } catch (error) {
    fail(explain(error));
  }
}

function reopen({ session, files, options }: Loaded): Promise<void> {
  session.end();
  const reading = read(files, options, settled.position);
  recovering.value = true;
  return reading;
}

/** A busy worker cannot be interrupted, only ended. If it held the files on show, they are read again. */
export function cancel(): void {
  if (reader || !settled.loaded) restore();
  else void reopen(settled.loaded);
}

export function closeAll(): void {
  restore();
  batch(() => {
    loaded.value = undefined;
    position.value = START;
    page.value = undefined;
    messages.value = [];
    settle();
  });
}
