// An exported report: the routes' answers are in the file, as views/routes/export.py packed them.

import type { Params } from "./address";
import { Refusal } from "./errors";
import type { Routes } from "./generated";
import { readHash } from "./hash";
import { searchAmong } from "./offline_search";
import type { Query, RouteName } from "./request";

type Stored = Routes[RouteName] | { refused: string };

/** The lines of the packed report, each of which is JSON. */
type Pack = [
  head: { worker: string; prediction: Params | null },
  ...answers: [route: string, query: Query, answer: Stored][],
];

export const NEEDS_SERVER = "This needs the server: open the logdir in TensorBoard.";

const packed = document.getElementById("tftrt-report")?.textContent;
export const offline = packed !== undefined;

const answers = new Map<string, Stored>();

/** The one what-if that the report holds, if any: its `run` and its keys. */
export let prediction: Params | null = null;

/** The tab appends an element with this id to a report. It holds the view on show, as a link's hash. */
export const VIEW_ELEMENT = "tftrt-view";

/** Where the report opens. */
export function firstAddress(): Params {
  return { ...readHash(document.getElementById(VIEW_ELEMENT)?.textContent ?? ""), ...prediction };
}

/** An answer's key. It ignores revisions and choices: a report has one of each run, baked in. */
function keyOf(route: string, { revision, in_view, chosen, ...query }: Query): string {
  return route + JSON.stringify(query, Object.keys(query).sort());
}

/** Reads the report's answers into memory, and returns the layout worker's script. */
export async function unpack(): Promise<Blob> {
  const bytes = Uint8Array.from(atob(packed ?? ""), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const lines = (await new Response(stream).text()).split("\n");
  const [head, ...stored] = lines.map((line) => JSON.parse(line)) as Pack;
  for (const [route, query, answer] of stored) answers.set(keyOf(route, query), answer);
  prediction = head.prediction;
  return new Blob([head.worker], { type: "text/javascript" });
}

function lookUp<R extends RouteName>(route: R, query: Query): Routes[R] {
  const answer = answers.get(keyOf(route, query));
  if (answer === undefined) throw new Refusal(NEEDS_SERVER);
  if ("refused" in answer && typeof answer.refused === "string") throw new Refusal(answer.refused);
  return answer as Routes[R];
}

export function answerOffline(route: RouteName, query: Query): unknown {
  // The report holds the hits of an empty search, which match everything.
  if (route === "search") return searchAmong(lookUp("search", { ...query, q: "" }).hits, String(query.q));
  if (!Array.isArray(query.box)) return lookUp(route, query);
  lookUp(route, { ...query, box: "root" }); // refuses a run or an option that the report lacks
  // Leave out the boxes that the run does not have, as the server does.
  const queries = query.box.map((box) => ({ ...query, box }));
  const known = queries.filter((each) => answers.has(keyOf(route, each)));
  return Object.assign({}, ...known.map((each) => lookUp(route, each)));
}
