// The ways in which files arrive and leave.
import type { Export, ReadOptions, Story } from "../engine/module";
import { Session } from "../engine/session";
import { forgetTrail } from "./navigation";
import { loaded, messages, position, START } from "./signals";
import { closeAll, explain, read } from "./work";

const made = new WeakSet<File>();

function start(files: File[], options: ReadOptions, place = START.place): void {
  forgetTrail();
  const zone =
    options.timezone === loaded.value?.options.timezone ? position.value.scope.zone : options.timezone;
  void read(files, options, { place, scope: { ...START.scope, zone } });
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

export function closeFile(file: File): void {
  const rest = loaded.value?.files.filter((other) => other !== file) ?? [];
  if (rest.length) start(rest, loaded.value?.options ?? {}, position.value.place);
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

/** A file from a folder is named by its path, since many hosts' logs share one name. */
export function named(file: File, path: string): File {
  return path && path !== file.name ? new File([file], path, { lastModified: file.lastModified }) : file;
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [named(file, entry.fullPath.slice(1))];
  }
  const folder = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    // A folder is listed a hundred entries at a time.
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      folder.readEntries(resolve, reject),
    );
    if (!entries.length) return files;
    for (const inner of entries) files.push(...(await filesUnder(inner)));
  }
}

/** Takes what was dropped or pasted: files, folders or text. */
export async function addTransfer(transfer: DataTransfer): Promise<void> {
  const text = transfer.getData("text/plain");
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : file ? [file] : [];
  });
  const files = (await Promise.all(found)).flat();
  if (files.length) addFiles(files);
  else if (text.trim().includes("\n")) addFiles([new File([text], "pasted text")]);
  else
    messages.value = [
      "There is nothing to read in that. Drop or paste files, or several lines of a log or a table.",
    ];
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
