// Files, folders and text that arrive by a drop or a paste.
import { addFiles } from "./files";
import { messages } from "./signals";
import { explain } from "./work";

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

async function filesIn(handle: FileSystemHandle, path: string): Promise<File[]> {
  if (handle.name.startsWith(".")) return [];
  if (handle.kind === "file") return [named(await (handle as FileSystemFileHandle).getFile(), path)];
  const files: File[] = [];
  for await (const inner of (handle as FileSystemDirectoryHandle).values()) {
    files.push(...(await filesIn(inner, `${path}/${inner.name}`)));
  }
  return files;
}

type Item = DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemHandle | null> };

async function filesOf(item: Item): Promise<File[]> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry?.isDirectory) return file ? [file] : [];
  // Chromium cannot list a folder's entries on a page that was opened from disk, and the others have no handles.
  const handle = await item.getAsFileSystemHandle?.();
  return handle ? filesIn(handle, handle.name) : filesUnder(entry);
}

export async function addTransfer(transfer: DataTransfer): Promise<void> {
  const text = transfer.getData("text/plain");
  try {
    const files = (await Promise.all([...transfer.items].map(filesOf))).flat();
    if (files.length) addFiles(files);
    else if (text.trim().includes("\n")) addFiles([new File([text], "pasted text")]);
    else
      messages.value = [
        "There is nothing to read in that. Drop or paste files, or several lines of a log or a table.",
      ];
  } catch (error) {
    messages.value = [`The browser could not open that folder: ${explain(error)} Choose its files instead.`];
  }
}
