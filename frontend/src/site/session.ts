// The files that are open, and what the viewer can do to them: add, stop and close.
import { batch, computed, signal } from "@preact/signals";
import { address, amend, askedRun, showRun, without } from "../data/address";
import { forgetAnswers } from "../data/api";
import type { ListingJson } from "../data/generated";
import { routeUrl } from "../data/request";
import { currentRun, listAfresh, listing, listingError, recoveries } from "../data/runs";
import { downloadRuntime, isOfDemo } from "./download";
import type { PlacedFile, Runtime } from "./messages";
import { type Placing, place, topOf } from "./placement";
import { Python } from "./python";

export interface Note {
  lines: string[];
  /** Whether to offer to ask again for what was stopped. */
  canRetry?: boolean;
}

const MOST_LINES = 5;
const GIVING_WAY_MS = 30;
const STOPPED = new Error("This was stopped.");
const NOTHING_READ = { files: [] as PlacedFile[], listing: null as ListingJson | null };

/** The files that have been read in full, and their listing. Stop goes back to these. */
const settled = signal(NOTHING_READ);
export const adding = signal<PlacedFile[]>([]);
export const openFiles = computed(() => [...settled.value.files, ...adding.value]);

/** Folders that are being listed, and the demo while it downloads. */
export const gathering = signal<Promise<PlacedFile[]>[]>([]);
export const note = signal<Note | null>(null);

/** Why the page cannot work at all. */
export const failure = signal<string | null>(null);

export const runtime: Promise<Runtime> = downloadRuntime();
export const python = signal(newPython());

function newPython(): Python {
  return new Python(runtime, settled.peek().files, { onBroken, onUnreadable });
}

/** The tab's transport. */
export async function askPython(url: string): Promise<Response> {
  // Python does one thing at a time, so let the requests that the last listing caused go first.
  const readsOn = url.startsWith("runs?") && listing.peek()?.pending;
  const asked = python.peek();
  if (readsOn) await new Promise((resolve) => setTimeout(resolve, GIVING_WAY_MS));
  if (asked !== python.peek()) throw STOPPED;
  return asked.ask(url);
}

function onBroken(cause: string): void {
  if (!python.peek().isReady.peek()) failure.value ??= cause;
  else interrupt(`The viewer failed (${cause})`, new Error(`The viewer failed: ${cause}`));
}

function onUnreadable(path: string): void {
  note.value = { lines: [`${path} cannot be read. If it has changed since you added it, add it again.`] };
}

/** Starts Python afresh, with the files that were read in full. */
function restart(reason: Error): void {
  batch(() => {
    python.peek().end(reason);
    python.value = newPython();
    adding.value = [];
    gathering.value = [];
  });
}

function interrupt(what: string, reason: Error): void {
  const file = python.peek().reading.peek();
  const leftOut = `${what}${file ? ` while reading ${file}` : ""}. The files being added were left out.`;
  const wasAdding = adding.peek().length + gathering.peek().length > 0;
  note.value = wasAdding ? { lines: [leftOut] } : { lines: [`${what}.`], canRetry: true };
  restart(reason);
}

export function stop(): void {
  interrupt("Stopped", STOPPED);
}

export function retry(): void {
  note.value = null;
  recoveries.value++;
}

export function closeAll(): void {
  forgetAnswers(); // other files may have the same names, sizes and dates
  batch(() => {
    settled.value = NOTHING_READ;
    listing.value = note.value = null;
    restart(STOPPED);
    amend(without(Object.keys(address.peek())));
  });
}

/** Shows a run that the new files brought or changed. Otherwise the run on show stays, if it is still one. */
function showWhatIsNew(before: ListingJson | null): void {
  const { runs = [], first = null } = listing.peek() ?? {};
  const known = new Map(before?.runs.map((run) => [run.name, run.revision]));
  const fresh = known.size ? runs.filter((run) => !known.has(run.name)) : [];
  const changed = runs.filter((run) => known.has(run.name) && known.get(run.name) !== run.revision);
  const shown = changed.find((run) => run === currentRun.peek());
  const best = fresh.find((run) => run.counts?.engine_count) ?? shown ?? fresh[0] ?? changed[0];
  // A link's run may have another name in the viewer's files, but the demo is no stand-in for it.
  const isMissing = askedRun.peek() !== undefined && !currentRun.peek() && !openFiles.peek().every(isOfDemo);
  if (best && best !== shown) showRun(best.name);
  else if (first !== null && isMissing) showRun(first);
}

/** Says why added files gave no run. A logdir's are passed over in silence, but these were chosen. */
async function explainUnused(files: PlacedFile[], reader: Python): Promise<void> {
  const name = [...new Set(files.map(({ path }) => topOf(path)))];
  const { lines = [] } = await (await reader.ask(routeUrl("passed_over", { name }))).json();
  const more = lines.length > MOST_LINES ? [`${lines.length - MOST_LINES} more gave nothing.`] : [];
  if (lines.length) note.value ??= { lines: [...lines.slice(0, MOST_LINES), ...more] };
}

/** Lists the runs until no more files have come meanwhile. */
async function readAdditions(): Promise<void> {
  const reader = python.peek();
  let files: PlacedFile[];
  listingError.value = null;
  do {
    files = adding.peek();
    await listAfresh();
  } while (python.peek() === reader && adding.peek() !== files);
  const before = settled.peek().listing;
  batch(() => {
    if (python.peek() === reader) {
      settled.value = { files: openFiles.peek(), listing: listing.peek() };
      adding.value = [];
      explainUnused(files, reader).catch(() => {}); // it was stopped
    } else {
      listing.value = before;
      listingError.value = null;
      recoveries.value++;
    }
    showWhatIsNew(before);
  });
}

function openPlaced({ fresh, replaced }: Placing): void {
  const isReading = adding.peek().length > 0;
  const staying = (files: PlacedFile[]) => files.filter((file) => !replaced.has(file));
  batch(() => {
    settled.value = { ...settled.peek(), files: staying(settled.peek().files) };
    adding.value = [...staying(adding.peek()), ...fresh];
  });
  const closedPaths = [...replaced].map(({ path }) => path);
  python.peek().add(fresh, closedPaths);
  if (!isReading) readAdditions();
}

/** Files are placed one batch at a time, since each batch's place depends on those before it. */
let lastPlacing: Promise<unknown> = Promise.resolve();

function addGathered(given: PlacedFile[], isWanted: () => boolean): Promise<void> {
  const placing = lastPlacing.then(async () => {
    const placed = await place(given, openFiles.peek());
    if (!isWanted()) return;
    if (placed.fresh.length) openPlaced(placed);
    else note.value = { lines: [given.length ? "That is open already." : "That folder has no files."] };
  });
  lastPlacing = placing.catch(() => {}); // the caller reports the error
  return placing;
}

export async function add(files: Promise<PlacedFile[]>): Promise<void> {
  note.value = null;
  gathering.value = [...gathering.peek(), files];
  try {
    await addGathered(await files, () => gathering.peek().includes(files)); // unless it was stopped
  } catch (error) {
    note.value = { lines: [`Nothing was added: ${(error as Error).message.replace(/\.$/, "")}.`] };
  }
  gathering.value = gathering.peek().filter((other) => other !== files);
}
