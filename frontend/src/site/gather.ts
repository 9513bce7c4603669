// Turns what was dropped, chosen or pasted into files with paths.
import { integer } from "../format";
import type { PlacedFile } from "./messages";

const MOST_FILES = 20_000;

function checkCount(count: number): void {
  if (count > MOST_FILES)
    throw new Error(`that is over the limit of ${integer(MOST_FILES)} files. Choose the model's own folder`);
}

/** Chromium notes a file's state when its size is first read, and only then can tell that it has changed. */
function noted(file: File): File {
  void file.size;
  return file;
}

export async function chosenFiles(files: File[]): Promise<PlacedFile[]> {
  checkCount(files.length);
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, file: noted(file) }));
}

export async function pastedLog(text: string): Promise<PlacedFile[]> {
  return chosenFiles([new File([text], "pasted.log")]);
}

/** A reader gives a folder's entries a few at a time. */
async function* entriesIn(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = folder.createReader();
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (!some.length) return;
    yield* some;
  }
}

async function filesUnder(tops: FileSystemEntry[]): Promise<PlacedFile[]> {
  const found: FileSystemFileEntry[] = [];
  const visit = async (entry: FileSystemEntry) => {
    if (entry.isFile) checkCount(found.push(entry as FileSystemFileEntry));
    else for await (const inner of entriesIn(entry as FileSystemDirectoryEntry)) await visit(inner);
  };
  for (const top of tops) await visit(top);
  const placed = async (entry: FileSystemFileEntry) => ({
    path: entry.fullPath.slice(1),
    file: noted(await new Promise<File>((resolve, reject) => entry.file(resolve, reject))),
  });
  return Promise.all(found.map(placed));
}

/** The files of a drop or a paste. Call it during the event: the browser empties `transfer` after. */
export function transferred(transfer: DataTransfer): Promise<PlacedFile[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.some((entry) => entry.isDirectory)) return filesUnder(entries);
  return transfer.files.length ? chosenFiles([...transfer.files]) : pastedLog(transfer.getData("text/plain"));
}
