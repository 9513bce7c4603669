// How the user left each panel. This state outlives the panel, until the page is loaded again.
import { type Signal, signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { address } from "../data/address";
import { currentRun } from "../data/runs";

export type MemoryKey = (string | undefined)[];

const memory = new Map<string, Signal<unknown>>();

/** The signal that is kept under `key`. It starts as `initial`. */
export function remembered<T>(key: MemoryKey, initial: T): Signal<T> {
  const text = JSON.stringify(key);
  if (!memory.has(text)) memory.set(text, signal(initial));
  return memory.get(text) as Signal<T>;
}

/** Scrolls the page around an element back to where it was, once that element gives it its height. */
export function useRememberedScroll(element: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const page = element.current?.closest(".page");
    if (!page) return;
    const top = remembered([currentRun.peek()?.name, address.peek().panel, "scroll"], 0);
    const note = () => (top.value = page.scrollTop);
    if (top.peek()) page.scrollTop = top.peek();
    page.addEventListener("scroll", note);
    return () => page.removeEventListener("scroll", note);
  }, []);
}
