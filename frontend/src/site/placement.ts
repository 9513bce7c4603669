// Where new files go among those that are open. No file ever replaces another.
import type { PlacedFile } from "./messages";

/** What is at each path: a file, or null for a folder. */
type Taken = Map<string, File | null>;

function foldersAbove(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/"));
}

function take(taken: Taken, { path, file }: PlacedFile): void {
  for (const folder of foldersAbove(path)) taken.set(folder, null);
  taken.set(path, file);
}

function isThere(taken: Taken, { path, file }: PlacedFile): boolean {
  const other = taken.get(path);
  return other?.size === file.size && other.lastModified === file.lastModified;
}

function clashes(taken: Taken, placed: PlacedFile): boolean {
  const isInTheWay = taken.has(placed.path) && !isThere(taken, placed);
  return isInTheWay || foldersAbove(placed.path).some((folder) => taken.get(folder));
}

export function topOf({ path }: PlacedFile): string {
  return path.split("/")[0];
}

/** All move together, since a SavedModel is known by what lies beside its graph. */
function moved(files: PlacedFile[], number: number): PlacedFile[] {
  const top = topOf(files[0]);
  const isOneFolder = files.every(({ path }) => path.startsWith(`${top}/`));
  return files.map(({ path, file }) => ({
    path: isOneFolder ? `${top} (${number})${path.slice(top.length)}` : `added ${number}/${path}`,
    file,
  }));
}

/** Files from several folders can be chosen at once, and two may both be saved_model.pb. */
function withoutNamesakes(files: PlacedFile[]): PlacedFile[][] {
  const groups: PlacedFile[][] = [];
  const seen = new Map<string, number>();
  for (const placed of files) {
    const earlier = seen.get(placed.path) ?? 0;
    seen.set(placed.path, earlier + 1);
    groups[earlier] ??= [];
    groups[earlier].push(placed);
  }
  return groups;
}

/** Those of `given` that are not open yet, each at a path that is free. */
export function place(given: PlacedFile[], open: PlacedFile[]): PlacedFile[] {
  const taken: Taken = new Map();
  for (const placed of open) take(taken, placed);
  return withoutNamesakes(given).flatMap((group) => {
    let fitting = group;
    for (let number = 2; fitting.some((placed) => clashes(taken, placed)); number++)
      fitting = moved(group, number);
    const fresh = fitting.filter((placed) => !isThere(taken, placed));
    for (const placed of fresh) take(taken, placed);
    return fresh;
  });
}
