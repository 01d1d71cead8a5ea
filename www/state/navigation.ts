// Moves between views and filters, each of which Back undoes.
import type { Filter, Link, Place, Scope, Term } from "../engine/module";
import { loaded, messages, type Position, page, position, sharesAFile, status } from "./signals";
import { explain, show } from "./work";

// The browser saves its history to disk, so it gets only a number: positions hold values from files.
const trail = new Map<number, { at: Position; files: File[] }>();
let newest = Date.now();

export function go(next: Partial<Position>): void {
  if (!loaded.value) return;
  if (!trail.has(history.state)) history.replaceState(++newest, "");
  const { files } = loaded.value;
  trail.set(history.state, { at: position.value, files });
  history.pushState(++newest, "");
  trail.set(newest, { at: { ...position.value, ...next }, files });
  void show({ ...position.value, ...next });
}

addEventListener("popstate", ({ state }) => {
  const earlier = trail.get(state);
  if (earlier && sharesAFile(earlier.files)) void show(earlier.at);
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
    const filter: Filter | undefined = await loaded.value?.session.ask((api) => api.refine(typed));
    if (filter) rescope({ filter });
    return true;
  } catch (error) {
    messages.value = [explain(error)];
    return false;
  }
}
