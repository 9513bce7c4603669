// Cached answers about the run being shown, as promises and as hooks.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Routes } from "./generated";
import { type Query, type RouteName, request, routeUrl } from "./request";
import { logdirRevision, runQuery, runRevision } from "./runs";

const CACHE_LIMIT = 300;
const cache = new Map<string, Promise<unknown>>();

/** Keeps what `build` promises under `key`, dropping failures and whatever was used longest ago. */
export function cached<T>(key: string, build: () => Promise<T>): Promise<T> {
  const answer = (cache.get(key) as Promise<T> | undefined) ?? build();
  cache.delete(key);
  cache.set(key, answer);
  answer.catch(() => cache.delete(key));
  if (cache.size > CACHE_LIMIT) cache.delete(cache.keys().next().value as string);
  return answer;
}

/** Asks a route about the current run, with its options. */
export function ask<R extends RouteName>(route: R, query: Query = {}): Promise<Routes[R]> {
  const whole = { ...runQuery.value, ...query };
  return cached(routeUrl(route, whole) + runRevision.value, () => request(route, whole));
}

export interface Answer<T> {
  data?: T;
  error?: string;
}

/** What `load` gives for `key`; nothing while `key` is null. A new `revision` keeps the old data meanwhile. */
export function useAnswer<T>(key: string | null, revision: string, load: () => Promise<T>): Answer<T> {
  const [state, setState] = useState<Answer<T> & { key?: string }>({});
  useLayoutEffect(() => {
    if (key === null) return;
    let wanted = true;
    load().then(
      (data) => wanted && setState({ key, data }),
      (error) => wanted && setState({ key, error: error.message }),
    );
    return () => {
      wanted = false;
    };
  }, [key, revision]);
  return state.key === key ? state : {};
}

/** A route's answer about the current run, with its options. A null `query` holds the request back. */
export function useRoute<R extends RouteName>(route: R, query: Query | null = {}): Answer<Routes[R]> {
  const key = query && routeUrl(route, { ...runQuery.value, ...query });
  return useAnswer(key, runRevision.value, () => ask(route, query ?? {}));
}

/** A route's answer for exactly `query`, asked again when any run changes. */
export function useLogdirRoute<R extends RouteName>(route: R, query: Query | null = {}): Answer<Routes[R]> {
  const key = query && routeUrl(route, query);
  const revision = logdirRevision.value;
  return useAnswer(key, revision, () => cached(key + revision, () => request(route, query ?? {})));
}
