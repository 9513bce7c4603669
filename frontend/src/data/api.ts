// Cached answers about the run being shown, as promises and as hooks.
import { useLayoutEffect, useState } from "preact/hooks";
import { Outdated } from "./errors";
import type { Routes } from "./generated";
import { type Query, type RouteName, request, routeUrl } from "./request";
import { logdirRevision, recoveries, revisionOf, runQuery, runRevision, shownRevision } from "./runs";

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

export function forgetAnswers(): void {
  cache.clear();
}

/** The revision of the current run's files, and of the base run's if `query` names one. */
function revisionFor(query: Query | null): string {
  return runRevision.value + (typeof query?.base === "string" ? revisionOf(query.base) : "");
}

/** Asks a route about the current run, with its options. */
export function ask<R extends RouteName>(route: R, query: Query = {}): Promise<Routes[R]> {
  const whole = { ...runQuery.value, ...query };
  const key = routeUrl(route, whole) + revisionFor(query);
  return cached(key, () => request(route, { ...whole, ...shownRevision() }));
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
      // An outdated request is made again as soon as the new files are listed.
      (error) => wanted && !(error instanceof Outdated) && setState({ key, error: error.message }),
    );
    return () => {
      wanted = false;
    };
  }, [key, revision, recoveries.value]);
  return state.key === key ? state : {};
}

/** A route's answer about the current run, with its options. A null `query` holds the request back. */
export function useRoute<R extends RouteName>(route: R, query: Query | null = {}): Answer<Routes[R]> {
  const key = query && routeUrl(route, { ...runQuery.value, ...query });
  return useAnswer(key, revisionFor(query), () => ask(route, query ?? {}));
}

/** A route's answer for exactly `query`, asked again when any run changes. */
export function useLogdirRoute<R extends RouteName>(route: R, query: Query | null = {}): Answer<Routes[R]> {
  const key = query && routeUrl(route, query);
  const revision = logdirRevision.value;
  return useAnswer(key, revision, () => cached(key + revision, () => request(route, query ?? {})));
}
