// The run that the one on show is compared with.
import { addressKey, chosenFor, type Params } from "../data/address";
import type { SummaryJson } from "../data/generated";
import { listing } from "../data/runs";

const askedBase = addressKey("base");

/** The query that names a base run, with the files and shapes that were chosen for it. */
export function baseQuery(base: string | undefined): Params {
  return { base, chosen: chosenFor((run) => run === base) };
}

export function comparableRuns({ name, kind }: SummaryJson): string[] {
  const runs = listing.value?.runs ?? [];
  return runs.filter((run) => run.name !== name && run.kind === kind).map((run) => run.name);
}

/** The run to compare with: for a prediction the real run, else the one asked for or a neighbour. */
export function baseOf(summary: SummaryJson): string | undefined {
  if (summary.predicted) return summary.name;
  const others = comparableRuns(summary);
  if (askedBase.value !== undefined) return others.find((name) => name === askedBase.value);
  const folder = summary.name.slice(0, summary.name.lastIndexOf("/") + 1);
  return others.length === 1 ? others[0] : others.find((name) => folder && name.startsWith(folder));
}
