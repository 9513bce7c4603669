// The graph's part of the address, and what the graph tells the rest of the page.
import { computed, signal } from "@preact/signals";
import { addressKey, go } from "../data/address";
import type { BoxJson, ViewName } from "../data/generated";
import { currentRun, runQuery } from "../data/runs";
import type { Drawn, Picture } from "./levels";

const askedView = addressKey("view");
export const view = computed<ViewName>(() =>
  askedView.value === "layers" && currentRun.value?.kind === "model" ? "layers" : "segments",
);
export const selected = addressKey("selected");
export const openText = addressKey("open");

/** The open boxes; undefined until the user has opened or closed one. */
export const askedOpen = computed(() => {
  try {
    return (JSON.parse(openText.value ?? "") as unknown[]).map(String);
  } catch {
    return undefined;
  }
});

export function setOpen(ids: Iterable<string>): void {
  go({ open: JSON.stringify([...new Set(ids)]) });
}

export function toggle({ open }: Picture, { box, inner }: Drawn): void {
  if (!box.children) return;
  go({ selected: box.id });
  setOpen(inner ? open.filter((id) => id !== box.id) : [...open, box.id]);
}

/** The closed boxes that are on the screen. */
export const inView = signal<BoxJson[]>([]);

export const settledQuery = signal<object | null>(null);

/** Whether the first picture is done. Slower requests wait for this, so as not to hold it up. */
export const settled = computed(() => settledQuery.value === runQuery.value);
