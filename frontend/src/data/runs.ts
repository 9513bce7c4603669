// The list of runs, which fills in while the server is still reading, and the run being shown.
import { computed, signal } from "@preact/signals";
import { addressKey, runOptions } from "./address";
import type { ListingJson } from "./generated";
import { request } from "./request";

export const listing = signal<ListingJson | null>(null);
export const listingError = signal<string | null>(null);

export const askedRun = addressKey("run");
const firstRun = signal<string | undefined>(undefined);

export const currentRun = computed(() => {
  const name = askedRun.value ?? firstRun.value;
  return listing.value?.runs.find((run) => run.name === name);
});

const runName = computed(() => currentRun.value?.name);
export const runRevision = computed(() => String(currentRun.value?.revision));
export const logdirRevision = computed(() =>
  JSON.stringify(listing.value?.runs.map((run) => [run.name, run.revision])),
);

/** What tells the server which run is meant, and with which options. */
export const runQuery = computed(() => ({ ...runOptions.value, run: runName.value }));

let refreshing = false;

export async function refreshRuns(): Promise<void> {
  if (refreshing) return;
  refreshing = true;
  try {
    do {
      const next = await request("runs");
      // The run on show stays put while others arrive ahead of it.
      if (!next.runs.some((run) => run.name === firstRun.peek())) firstRun.value = next.first ?? undefined;
      listing.value = next;
      listingError.value = null;
    } while (listing.peek()?.pending);
  } catch (error) {
    listingError.value = (error as Error).message;
  } finally {
    refreshing = false;
  }
}
