// The ways in which files arrive and leave.
import type { Export, ReadOptions, Story } from "../engine/module";
import { Session } from "../engine/session";
import { hasClocksOf, loaded, messages, position, START, sharesAFile } from "./signals";
import { closeAll, explain, read } from "./work";

const made = new WeakSet<File>();

/** The filters stay for as long as any of the files that they were set on does. */
function start(files: File[], options: ReadOptions, place = START.place): void {
  const [was, { scope }] = [loaded.value, position.value];
  const zone = options.timezone === was?.options.timezone ? scope.zone : options.timezone;
  const kept = sharesAFile(files)
    ? { ...scope, shift_hours: hasClocksOf(options) ? scope.shift_hours : 0 }
    : START.scope;
  void read(files, options, { place, scope: { ...kept, zone } });
}

/** Adds files to those that are open. An example gives way, and so does an older copy of a file. */
export function addFiles(files: File[], options?: ReadOptions): void {
  if (!files.length) return;
  const same = (a: File, b: File): boolean =>
    a.name === b.name && a.size === b.size && a.lastModified === b.lastModified;
  const open =
    loaded.value?.files.filter((old) => !made.has(old) && !files.some((file) => same(file, old))) ?? [];
  start([...open, ...files], { ...(open.length ? loaded.value?.options : {}), ...options });
}

/** The corrections, less those of columns that only this file has. */
function optionsWithout({ name: closed }: File): ReadOptions {
  const { options = {}, receipts = [] } = loaded.value ?? {};
  const isClosed = (name: string): boolean => name === closed || name.startsWith(`${closed}/`);
  const columns = receipts.filter(({ files }) => !files.every(isClosed)).flatMap(({ columns }) => columns);
  const stays = (name?: string): boolean => columns.some((column) => column.name === name);
  return {
    ...options,
    time_column: [options.time_column].find(stays),
    duration_column: [options.duration_column].find(stays),
    as_measure: options.as_measure?.filter(stays) ?? [],
    as_dimension: options.as_dimension?.filter(stays) ?? [],
    ignore: options.ignore?.filter(stays) ?? [],
    unit: options.unit?.filter((pair) => stays(pair.slice(0, pair.lastIndexOf("=")))) ?? [],
  };
}

export function closeFile(file: File): void {
  const rest = loaded.value?.files.filter((other) => other !== file) ?? [];
  if (rest.length) start(rest, optionsWithout(file), position.value.place);
  else closeAll();
}

export function readAgain(options: ReadOptions): void {
  const { view } = position.value.place;
  if (loaded.value) start(loaded.value.files, options, { view });
}

export async function openExample(story: Story): Promise<void> {
  try {
    const texts = await Session.prepare().ask((api) => api.example(story));
    const files = texts.map(({ name, text }) => new File([text], name));
    for (const file of files) made.add(file);
    start(files, {});
  } catch (error) {
    messages.value = [explain(error)];
  }
}

export function download(name: string, content: Blob | string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function save(name: string, wanted: Export): Promise<void> {
  try {
    const text = await loaded.value?.session.ask((api) => api.export(wanted));
    if (text !== undefined) download(name, text);
  } catch (error) {
    messages.value = [explain(error)];
  }
}
