// The list of runs, which fills in while the server is still reading, and the run being shown.
import { batch, computed, signal } from "@preact/signals";
import { amend, askedChange, askedRun, choices, runOptions, showChange, showRun } from "./address";
import { Outdated, Unreachable } from "./errors";
import type { ListingJson } from "./generated";
import { lastFailure, request } from "./request";

export const listing = signal<ListingJson | null>(null);
export const listingError = signal<string | null>(null);

/** The runs whose rows the list shows, from the top. The server reads them first. */
export const runsOnScreen = signal<string[]>([]);

const firstRun = signal<string | undefined>(undefined);

function entryOf(name: string | undefined, known = listing.value) {
  return known?.runs.find((run) => run.name === name);
}

/** What is shown for a run's name, which is "." at the root of the logdir. */
export function titleOf(name: string): string {
  return entryOf(name)?.title ?? name;
}

export const currentRun = computed(() => entryOf(askedRun.value ?? firstRun.value));

const runName = computed(() => currentRun.value?.name);
export const logdirRevision = computed(() =>
  JSON.stringify(listing.value?.runs.map((run) => [run.name, run.revision])),
);

/** Text that changes with a run's files. With a chosen file, which may be any run's, it covers them all. */
export function revisionOf(name: string | undefined): string {
  const hasChoices = Object.keys(choices.value.get(name ?? "") ?? {}).length > 0;
  return hasChoices ? logdirRevision.value : String(entryOf(name)?.revision);
}

export const runRevision = computed(() => revisionOf(runName.value));

/** Counts the times that the page has caught up with the server. What failed before is then asked again. */
export const recoveries = signal(0);

/** What tells the server which run is meant, and with which options. */
export const runQuery = computed(() => ({ ...runOptions.value, run: runName.value }));

/** The parameter that makes the server refuse to answer from other files than the page shows. */
export function shownRevision(): { revision?: string } {
  return listing.peek()?.pending ? {} : { revision: currentRun.peek()?.revision };
}

/** A click on the run on show leaves its what-if, and keeps all else. */
export function chooseRun(name: string): void {
  if (name !== runName.peek()) showRun(name);
  else if (askedChange.peek()) showChange({});
}

/** A file that was a run by itself becomes part of the run that it is paired with. */
function nameNow(name: string | undefined, known: ListingJson): string | undefined {
  const run = entryOf(name, known) ?? known.runs.find(({ paired }) => paired.some((each) => each === name));
  return run?.name;
}

function take(next: ListingJson): void {
  const [known, shown] = [listing.peek(), currentRun.peek()];
  // While a restarted server reads the logdir again, the run on show stays.
  if (known && next.pending && shown?.revision && !entryOf(shown.name, next)?.revision) {
    listing.value = { ...known, pending: true };
    return;
  }
  // The first run also stays while others arrive ahead of it.
  firstRun.value = nameNow(firstRun.peek(), next) ?? next.first ?? undefined;
  const asked = nameNow(askedRun.peek(), next);
  if (asked !== undefined && asked !== askedRun.peek()) amend({ run: asked });
  listing.value = next;
}

let isBehind = false;

const MOST_IN_VIEW = 40; // their names must fit in a URL

/** The runs that the server should read first: the unread ones that are on show or on screen. */
function unreadInView(): string[] {
  if (!listing.peek()?.pending) return [];
  const names = [askedRun.peek(), ...runsOnScreen.peek()];
  const unread = names.filter((name): name is string => entryOf(name, listing.peek())?.revision === "");
  return unread.slice(0, MOST_IN_VIEW);
}

async function readListing(): Promise<void> {
  try {
    do {
      const next = await request("runs", { in_view: unreadInView() });
      batch(() => {
        take(next);
        listingError.value = null;
      });
    } while (listing.peek()?.pending);
    if (isBehind) recoveries.value++;
    isBehind = false;
  } catch (error) {
    listingError.value = (error as Error).message;
  }
}

let refreshing: Promise<void> | undefined;

export function refreshRuns(): Promise<void> {
  refreshing ??= readListing().finally(() => {
    refreshing = undefined;
  });
  return refreshing;
}

/** Lists the runs again. Unlike `refreshRuns`, it does not reuse a request that is under way. */
export async function listAfresh(): Promise<void> {
  await refreshing;
  await refreshRuns();
}

/** Reacts to failed requests, which may mean that files have changed or the server has stopped. */
export function followFailures(): void {
  lastFailure.subscribe((failure) => {
    if (failure instanceof Unreachable || failure instanceof Outdated) isBehind = true;
    if (failure instanceof Unreachable) listingError.value = failure.message;
    else if (failure) refreshRuns();
  });
}
