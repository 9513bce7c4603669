// All that a link must restore, kept in the URL's hash.
import { batch, computed, signal } from "@preact/signals";
import type { ChangeKey } from "./generated";
import { isForThisTab, readHash, writeHash } from "./hash";
import { host } from "./host";

export type Params = Record<string, string | undefined>;

/** The keys of a what-if. While any is set, every panel shows the predicted run. */
export const CHANGE_KEYS = Object.keys({
  minimum_segment_size: true,
  max_engines: true,
  dynamic_shape: true,
  assume_supported: true,
} satisfies Record<ChangeKey, true>);
/** What the viewer chose about a run's files and inputs, and the TensorFlow that will convert it. */
const CHOICE_KEYS = ["signature", "original", "log", "profile", "engine_layers", "shapes", "tensorflow"];
const OPTION_KEYS = [...CHOICE_KEYS, ...CHANGE_KEYS];
/** A change to one of these is a step that Back undoes. Opening or selecting a box is not. */
const STEP_KEYS = ["run", "panel", "view", "compare", "base", ...OPTION_KEYS];
const PICTURE_KEYS = ["open", "selected", "export"];

export const address = signal<Params>(readHash(host.location.hash));

/** Set when a link, Back or Forward brings a selection. The graph clears it, and shows the box. */
export const hasArrived = signal(true);

export function link(): string {
  const [page] = host.location.href.split("#");
  return page + writeHash(host.location.hash, address.peek());
}

function defined(params: Params): Params {
  return Object.fromEntries(Object.entries(params).filter(([, value]) => value !== undefined));
}

export function only(keys: string[], params: Params): Params {
  return defined(Object.fromEntries(keys.map((key) => [key, params[key]])));
}

export function without(keys: string[]): Params {
  return Object.fromEntries(keys.map((key) => [key, undefined]));
}

function differIn(keys: string[], one: Params, other: Params): boolean {
  return keys.some((key) => one[key] !== other[key]);
}

/** Changes some keys of the address, with no step for Back. `undefined` removes one. */
export function amend(changes: Params): void {
  address.value = defined({ ...address.peek(), ...changes });
  host.history.replaceState(host.history.state, "", link());
}

let isStepping = false;

/** Like `amend`, but Back returns from another run, panel or option. One action makes one step. */
export function go(changes: Params): void {
  if (!isStepping && differIn(STEP_KEYS, address.peek(), { ...address.peek(), ...changes })) {
    host.history.pushState(host.history.state, "", host.location.href);
    isStepping = true;
    queueMicrotask(() => {
      isStepping = false;
    });
  }
  amend(changes);
}

/** One key of the address, which notifies only when that key changes. */
export function addressKey(key: string) {
  return computed(() => address.value[key]);
}

const optionsText = computed(() => JSON.stringify(address.value, OPTION_KEYS));
export const runOptions = computed<Params>(() => JSON.parse(optionsText.value));

/** The what-if that is asked for, as text; empty for the real conversion. */
export const askedChange = computed(() =>
  new URLSearchParams(only(CHANGE_KEYS, runOptions.value) as Record<string, string>).toString(),
);

export const askedRun = addressKey("run");
const othersChoices = addressKey("chosen");

function readChoices(text: string | undefined): [run: string, choices: Params][] {
  try {
    const runs = Object.entries<Params>(JSON.parse(text ?? "{}"));
    return runs.map(([run, choices]) => [run, only(CHOICE_KEYS, choices)]);
  } catch {
    return [];
  }
}

/** Each run's choices. The shown run's are keys of the address, and the others' are in its `chosen`. */
export const choices = computed(() => {
  const all = new Map(readChoices(othersChoices.value));
  if (askedRun.value !== undefined) all.set(askedRun.value, only(CHOICE_KEYS, runOptions.value));
  return all;
});

/** The choices for some runs, as the address and the routes take them. */
export function chosenFor(isWanted: (run: string) => boolean, all = choices.value): string | undefined {
  const made = [...all].filter(([run, keys]) => isWanted(run) && Object.keys(keys).length > 0);
  return made.length ? JSON.stringify(Object.fromEntries(made)) : undefined;
}

/** Removes some choices from a run that is not on show. */
export function forgetChoices(run: string, keys: string[]): void {
  const all = new Map(choices.peek());
  all.set(run, defined({ ...all.get(run), ...without(keys) }));
  amend({ chosen: chosenFor((other) => other !== askedRun.peek(), all) });
}

export function showRun(run: string, changes: Params = {}): void {
  const chosen = chosenFor((other) => other !== run);
  go({ ...without([...OPTION_KEYS, ...PICTURE_KEYS]), run, ...choices.peek().get(run), chosen, ...changes });
}

/** Applies options that change the run's graph, and drops the open boxes and the selection. */
export function reshape(changes: Params): void {
  go({ ...without(PICTURE_KEYS), ...changes });
}

/** Shows the run as predicted under `change`, or as converted when that is empty. */
export function showChange(change: Params): void {
  reshape({ ...without(CHANGE_KEYS), ...change });
}

function followHash(): void {
  const { hash } = host.location;
  if (!isForThisTab(hash)) return;
  const next = readHash(hash);
  batch(() => {
    if (differIn(["run", "view", "selected", "open"], address.peek(), next)) hasArrived.value = true;
    address.value = next;
  });
}

/** A pasted link, Back and Forward all change the hash. */
export function followLinks(): void {
  host.addEventListener("hashchange", followHash);
}
