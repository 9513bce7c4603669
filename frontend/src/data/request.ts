// One request to the plugin's routes, answered by the server or by an exported file.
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

const CONFLICT = 409;
const FROM_A_PROXY = [502, 503, 504];

async function failureOf(response: Response | undefined): Promise<Error> {
  if (!response || FROM_A_PROXY.includes(response.status)) return new Unreachable();
  const { error } = await response.json().catch(() => ({}));
  if (error === undefined)
    return new Error(`TensorBoard answered ${response.status} ${response.statusText}.`);
  return response.status === CONFLICT ? new Outdated(error) : new Refusal(error);
}

async function respond(route: string, query: Query): Promise<Response> {
  const response = await fetch(routeUrl(route, query)).catch(() => undefined);
  if (response?.ok) return response;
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
