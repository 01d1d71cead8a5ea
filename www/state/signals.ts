// Everything that the page shows follows from these.
import { signal } from "@preact/signals";
import type { Chip, Page, Place, ReadOptions, Receipt, Scope } from "../engine/module";
import type { Session } from "../engine/session";

export type Status = "empty" | "reading" | "analyzing" | "ready" | "error";

export interface Loaded {
  session: Session;
  files: File[];
  options: ReadOptions;
  receipts: Receipt[];
}

/** Where the operator is. Back returns to the last one. */
export interface Position {
  place: Place;
  scope: Scope;
}

export const START: Position = {
  place: { view: "findings" },
  scope: { filter: { terms: [], from: undefined, to: undefined }, zone: undefined, shift_hours: 0 },
};

export const status = signal<Status>("empty");
/** The share of the bytes that has been read. */
export const progress = signal(0);
export const messages = signal<string[]>([]);
/** Files that could not be read at all, kept so that they can be tried with a format of the user's. */
export const unread = signal<File[]>([]);
export const loaded = signal<Loaded | undefined>(undefined);
export const sharesAFile = (files: File[]): boolean =>
  files.some((file) => loaded.value?.files.includes(file));
/** Whether the open files were read in the same zones, so that a shift of the metrics still fits. */
export const hasClocksOf = ({ timezone, file_timezone }: ReadOptions): boolean =>
  `${[timezone, file_timezone]}` ===
  `${[loaded.value?.options.timezone, loaded.value?.options.file_timezone]}`;
/** Whether the files on show are being read again, after their worker was ended. */
export const recovering = signal(false);
export const position = signal<Position>(START);
export const page = signal<Page | undefined>(undefined);
export const chips = signal<Chip[]>([]);
/** The part of the time axis that every chart on show is zoomed to. */
export const zoom = signal<[number, number] | undefined>(undefined);

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
export const dark = signal(prefersDark.matches);
prefersDark.addEventListener("change", () => {
  dark.value = prefersDark.matches;
});
