// Options that the server refuses, from a field or a link, kept from spoiling the rest of the page.
import { computed, signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { amend, choices, chosenFor, forgetChoices, type Params, without } from "./address";
import { ask } from "./api";
import { Refusal } from "./errors";
import type { SummaryJson } from "./generated";
import { request } from "./request";
import { listing, logdirRevision, refreshRuns, runQuery } from "./runs";

export interface Entry {
  /** Why the last entry was not applied. */
  problem: string | undefined;
  refuse: (problem: string | undefined) => void;
  /** Applies options only once the server has taken them. */
  enter: (options: Params) => Promise<void>;
}

export function useEntry(apply: (options: Params) => void): Entry {
  const [problem, setProblem] = useState<string>();
  const latest = useRef<Params>(undefined);
  const refuse = (cause: string | undefined) => {
    latest.current = undefined;
    setProblem(cause);
  };
  const enter = async (options: Params) => {
    const { run } = runQuery.peek();
    latest.current = options;
    const cause = await ask("summary", options).then(
      () => undefined,
      (error: Error) => error.message,
    );
    if (latest.current !== options || runQuery.peek().run !== run) return;
    setProblem(cause);
    if (cause === undefined) apply(options);
  };
  return { problem, refuse, enter };
}

interface LeftOut {
  key: string;
  cause: string;
  /** The run whose choice was left out. Undefined for the run on show. */
  run?: string;
}

const repair = signal<{ query: object; leftOut: LeftOut[] } | null>(null);

/** The options that were taken out of the address, until the viewer changes the run, its options or the link. */
export const leftOut = computed(() => (repair.value?.query === runQuery.value ? repair.value.leftOut : []));

export function forgetLeftOut(): void {
  repair.value = null;
}

function noteLeftOut(more: LeftOut[]): void {
  repair.value = { query: runQuery.peek(), leftOut: [...leftOut.peek(), ...more] };
}

/** The options that the server refuses. They are tried in order, since a shape needs its signature. */
async function refusedOptions({ run, ...options }: Params): Promise<LeftOut[]> {
  const accepted: Params = { run };
  await request("summary", accepted);
  const refused: LeftOut[] = [];
  for (const [key, value] of Object.entries(options)) {
    try {
      await request("summary", { ...accepted, [key]: value });
      accepted[key] = value;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refused.push({ key, cause: error.message });
    }
  }
  return refused;
}

/** The run's summary. Any options that the server refuses are first taken out of the address. */
export async function summaryWithoutRefused(): Promise<SummaryJson> {
  const query = runQuery.peek();
  try {
    return await ask("summary");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await refreshRuns(); // a file that was chosen may still be waiting to be read
    const refused = await refusedOptions(query);
    if (refused.length && runQuery.peek() === query) {
      amend(without(refused.map(({ key }) => key)));
      noteLeftOut(refused);
    }
    return ask("summary");
  }
}

async function leaveOutRefused(run: string, chosen: Params): Promise<void> {
  const query = { run, ...chosen };
  // A run that fails even without its choices says why when it is opened.
  const refused = await request("summary", query)
    .then(
      () => [],
      () => refusedOptions(query),
    )
    .catch(() => []);
  const stillChosen = refused.filter(({ key }) => choices.peek().get(run)?.[key] === chosen[key]);
  if (!stillChosen.length || run === runQuery.peek().run) return;
  forgetChoices(
    run,
    stillChosen.map(({ key }) => key),
  );
  noteLeftOut(stillChosen.map((each) => ({ ...each, run })));
}

/** Drops the other runs' choices that the server refuses, since Compare and the report use them. */
export function useCheckedChoices(): void {
  const isOther = (run: string) => run !== runQuery.value.run;
  const chosen = listing.value?.pending ? undefined : chosenFor(isOther);
  useEffect(() => {
    for (const [run, keys] of Object.entries<Params>(JSON.parse(chosen ?? "{}"))) leaveOutRefused(run, keys);
  }, [chosen, logdirRevision.value]);
}
