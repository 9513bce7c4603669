// Where new files go among those that are open. A file replaces another only if nothing is lost by that.
import { groupBy } from "../format";
import { isReadable, isSame, startsWith } from "./contents";
import type { PlacedFile } from "./messages";

export interface Placing {
  /** The files that are not open yet, each at a path that is free once `replaced` are closed. */
  fresh: PlacedFile[];
  replaced: Set<PlacedFile>;
}

/** What is at each path: a file, or null for a folder. */
type Taken = Map<string, File | null>;

export function topOf(path: string): string {
  return path.split("/")[0];
}

const givenPath = ({ path, movedFrom }: PlacedFile) => movedFrom ?? path;
const isLoose = (placed: PlacedFile) => !givenPath(placed).includes("/");

function foldersAbove(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/"));
}

function take(taken: Taken, { path, file }: PlacedFile): void {
  for (const folder of foldersAbove(path)) taken.set(folder, null);
  taken.set(path, file);
}

/** The open files that `given` replace: those that have changed or grown, or now come in a folder. */
async function replacedBy(given: PlacedFile[], open: PlacedFile[]): Promise<Set<PlacedFile>> {
  const tops = new Set(given.map(({ path }) => topOf(path)));
  const byPath = new Map(given.map(({ path, file }) => [path, file]));
  const inFolders = groupBy(
    given.filter((placed) => !isLoose(placed)),
    ({ file }) => file.name,
  );
  const isReplaced = async (old: PlacedFile) => {
    if (tops.has(topOf(givenPath(old))) && !(await isReadable(old.file))) return true;
    const again = byPath.get(givenPath(old));
    if (again && again.size > old.file.size && (await startsWith(again, old.file))) return true;
    const namesakes = (isLoose(old) && inFolders.get(old.file.name)) || [];
    for (const { file } of namesakes) if (await isSame(file, old.file)) return true;
    return false;
  };
  const answers = await Promise.all(open.map(isReplaced));
  return new Set(open.filter((_, index) => answers[index]));
}

/** The `files` that are not open yet. Undefined if another file or a folder is in the way of any. */
async function missingFrom(taken: Taken, files: PlacedFile[]): Promise<PlacedFile[] | undefined> {
  const missing: PlacedFile[] = [];
  for (const placed of files) {
    const other = taken.get(placed.path);
    if (other === null || foldersAbove(placed.path).some((folder) => taken.get(folder))) return undefined;
    if (!other) missing.push(placed);
    else if (!(await isSame(placed.file, other))) return undefined;
  }
  return missing;
}

/** The files under a numbered folder. All move together, since a SavedModel needs its neighbours. */
function moved(files: PlacedFile[], number: number): PlacedFile[] {
  const top = topOf(files[0].path);
  const isOneFolder = files.every(({ path }) => path.startsWith(`${top}/`));
  return files.map(({ path, file }) => ({
    path: isOneFolder ? `${top} (${number})${path.slice(top.length)}` : `added ${number}/${path}`,
    movedFrom: path,
    file,
  }));
}

/** Splits files into groups with no path twice. Two chosen files may both be saved_model.pb. */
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

export async function place(given: PlacedFile[], open: PlacedFile[]): Promise<Placing> {
  const replaced = await replacedBy(given, open);
  const taken: Taken = new Map();
  for (const placed of open) if (!replaced.has(placed)) take(taken, placed);
  const fresh: PlacedFile[] = [];
  for (const group of withoutNamesakes(given)) {
    let missing = await missingFrom(taken, group);
    for (let number = 2; !missing; number++) missing = await missingFrom(taken, moved(group, number));
    for (const placed of missing) take(taken, placed);
    fresh.push(...missing);
  }
  return { fresh, replaced };
}
