// Moves between views and filters, each of which Back undoes.
import type { Filter, Link, Place, ReadOptions, Scope, Term } from "../engine/module";
import { hasClocksOf, loaded, messages, type Position, page, position, sharesAFile, status } from "./signals";
import { explain, show } from "./work";

// The browser saves its history to disk, so it gets only a number: positions hold values from files.
const trail = new Map<number, { at: Position; files: File[]; options: ReadOptions }>();
let newest = Date.now();

export function go(next: Partial<Position>): void {
  if (!loaded.value) return;
  const [{ files, options }, from] = [loaded.value, position.value];
  // First, so that the worker is busy while the browser writes its history.
  void show({ ...from, ...next });
  if (!trail.has(history.state)) history.replaceState(++newest, "");
  trail.set(history.state, { at: from, files, options });
  history.pushState(++newest, "");
  trail.set(newest, { at: { ...from, ...next }, files, options });
}

addEventListener("popstate", ({ state }) => {
  const earlier = trail.get(state);
  if (!earlier || !sharesAFile(earlier.files)) return;
  const { place, scope } = earlier.at;
  void show({ place, scope: hasClocksOf(earlier.options) ? scope : { ...scope, shift_hours: 0 } });
});

export function follow({ place, scope }: Link): void {
  go({ place: place ?? position.value.place, scope: scope ?? position.value.scope });
}

/** Changes one setting of the view on show. */
export function adjust(field: string, value: unknown): void {
  const place = page.value?.place ?? position.value.place;
  const settings = Object.entries({ ...place, [field]: value }).filter(([, set]) => set !== undefined);
  go({ place: Object.fromEntries(settings) as Place });
}

export function rescope(change: Partial<Scope>): void {
  const { place, scope } = position.value;
  go({ place: place.view === "findings" ? { view: "findings" } : place, scope: { ...scope, ...change } });
}

export function addTerm(term: Term): void {
  const { filter } = position.value.scope;
  rescope({ filter: { ...filter, terms: [...filter.terms, term] } });
}

/** Adds what the operator typed to the filter. False if it could not be understood, or must wait. */
export async function addTyped(typed: string): Promise<boolean> {
  if (status.value === "reading") return false;
  try {
    const before = position.value.scope.filter;
    const filter: Filter | undefined = await loaded.value?.session.ask((api) => api.narrow(before, typed));
    // The worker may have been busy for long enough to let the operator change the filter.
    if (position.value.scope.filter !== before) return addTyped(typed);
    if (filter) rescope({ filter });
    return true;
  } catch (error) {
    messages.value = [explain(error)];
    return false;
  }
}
