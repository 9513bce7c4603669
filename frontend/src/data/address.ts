// All that a link must restore, kept in the URL's hash.
import { computed, signal } from "@preact/signals";
import type { ChangeKey } from "./generated";
import { readHash, writeHash } from "./hash";
import { host } from "./host";

export type Params = Record<string, string | undefined>;

/** The keys of a what-if. While any is set, every panel shows the predicted run. */
export const CHANGE_KEYS = Object.keys({
  minimum_segment_size: true,
  max_engines: true,
  dynamic_shape: true,
  assume_supported: true,
} satisfies Record<ChangeKey, true>);
const OPTION_KEYS = ["signature", "original", "log", "profile", "engine_layers", "shapes", ...CHANGE_KEYS];

export const address = signal<Params>(readHash(host.location.hash));

export function link(): string {
  const [page] = host.location.href.split("#");
  return page + writeHash(host.location.hash, address.peek());
}

/** Changes some keys of the address. `undefined` removes one. */
export function go(changes: Params): void {
  const entries = Object.entries({ ...address.peek(), ...changes });
  address.value = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  host.history.replaceState(host.history.state, "", link());
}

function without(keys: string[]): Params {
  return Object.fromEntries(keys.map((key) => [key, undefined]));
}

const PICTURE_KEYS = ["open", "selected", "export"];

export function showRun(run: string, changes: Params = {}): void {
  go({ ...without([...OPTION_KEYS, ...PICTURE_KEYS]), run, ...changes });
}

/** Changes what the run's graph is, so its open boxes and selection no longer apply. */
export function reshape(changes: Params): void {
  go({ ...without(PICTURE_KEYS), ...changes });
}

/** Shows the run as predicted under `change`, or as converted when that is empty. */
export function showChange(change: Params): void {
  reshape({ ...without(CHANGE_KEYS), ...change });
}

/** One key of the address, which notifies only when that key changes. */
export function addressKey(key: string) {
  return computed(() => address.value[key]);
}

const optionsText = computed(() => JSON.stringify(address.value, OPTION_KEYS));
export const runOptions = computed<Params>(() => JSON.parse(optionsText.value));

export function followLinks(): void {
  host.addEventListener("hashchange", () => {
    const pasted = readHash(host.location.hash);
    if (Object.keys(pasted).length) address.value = pasted;
  });
}
