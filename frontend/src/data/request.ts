// One request to the plugin's routes, answered by the server or by an exported file.
import type { Params } from "./address";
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

async function respond(route: string, query: Query): Promise<Response> {
  const response = await fetch(routeUrl(route, query)).catch(() => {
    throw new Error("TensorBoard does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `TensorBoard answered ${response.status} ${response.statusText}.`);
}

export async function request<R extends RouteName>(route: R, query: Query = {}): Promise<Routes[R]> {
  return offline ? (answerOffline(route, query) as Routes[R]) : (await respond(route, query)).json();
}

/** The answer of a route that gives a file. */
export async function download(route: string, query: Query): Promise<Blob> {
  return (await respond(route, query)).blob();
}
