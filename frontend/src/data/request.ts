// One request to the plugin's routes, answered by the server, an exported file or the static page's worker.
import { signal } from "@preact/signals";
import type { Params } from "./address";
import { Outdated, Refusal, Unreachable } from "./errors";
import type { Routes } from "./generated";
import { answerOffline, offline } from "./offline";

export type RouteName = keyof Routes;
export type Query = Record<string, Params[string] | string[]>;

export function routeUrl(route: string, query: Query): string {
  const pairs = Object.keys(query)
    .sort()
    .flatMap((key) => [query[key] ?? []].flat().map((value) => [key, value]));
  return `${route}?${new URLSearchParams(pairs)}`;
}

export const lastFailure = signal<Error | null>(null);

/** Takes a route's URL to whatever runs the Python. */
export type Transport = (url: string) => Promise<Response>;

const CONFLICT = 409;
const BAD_GATEWAY = 502;
const FROM_A_PROXY = [BAD_GATEWAY, 503, 504];

let send: Transport = (url) => fetch(url).catch(() => new Response(null, { status: BAD_GATEWAY }));

export function sendThrough(transport: Transport): void {
  send = transport;
}

async function failureOf(response: Response): Promise<Error> {
  if (FROM_A_PROXY.includes(response.status)) return new Unreachable();
  const { error } = await response.json().catch(() => ({}));
  if (error === undefined)
    return new Error(`TensorBoard answered ${response.status} ${response.statusText}.`);
  return response.status === CONFLICT ? new Outdated(error) : new Refusal(error);
}

async function respond(route: string, query: Query): Promise<Response> {
  const response = await send(routeUrl(route, query));
  if (response.ok) return response;
  const failure = await failureOf(response);
  lastFailure.value = failure;
  throw failure;
}

export async function request<R extends RouteName>(route: R, query: Query = {}): Promise<Routes[R]> {
  return offline ? (answerOffline(route, query) as Routes[R]) : (await respond(route, query)).json();
}

/** The answer of a route that gives a file. */
export async function download(route: string, query: Query): Promise<Blob> {
  return (await respond(route, query)).blob();
}
