// How other panels lead to the graph.
import { signal } from "@preact/signals";
import { go } from "../data/address";
import type { BoxJson, ContentsJson, ViewName } from "../data/generated";
import { runQuery } from "../data/runs";
import { contentsOf, levelsOf, type Picture } from "./levels";
import { askedOpen, selected, setOpen, view } from "./state";

export const opId = (id: string) => `op:${id}`;
export const engineId = (name: string) => `engine:${name}`;

/** A box to bring into view once it is drawn. The graph then clears it. */
export const destination = signal<string | null>(null);

export interface Highlight {
  label: string;
  /** Box ids of ops and engines. */
  ids: string[];
}

export const highlight = signal<Highlight | null>(null);

/** The place in `nodes` of an op, or of an engine's first op; -1 for any other box. */
export function nodeOf(id: string, { nodes }: ContentsJson): number {
  return nodes.findIndex(([op, engine]) => opId(op) === id || (engine !== null && engineId(engine) === id));
}

export function setView(next: ViewName): void {
  if (next !== view.peek()) go({ view: next === "layers" ? next : undefined, open: undefined });
}

/** Returns a test of whether the run and view are still those of now. Levels can be slow to come. */
function samePicture(): () => boolean {
  const [query, shownView] = [runQuery.peek(), view.peek()];
  return () => runQuery.peek() === query && view.peek() === shownView;
}

async function openDownTo(
  id: string,
  descend: (box: BoxJson, open: string[]) => boolean,
  node?: number,
): Promise<BoxJson | undefined> {
  const isStillShown = samePicture();
  const [levels, contents] = await Promise.all([levelsOf(view.peek()), contentsOf(view.peek())]);
  const { open } = await levels.picture(askedOpen.peek());
  const path = await levels.pathTo(node ?? nodeOf(id, contents), (box) => descend(box, open));
  if (!isStillShown()) return undefined;
  const target = path.pop();
  setOpen([...open, ...path.map((box) => box.id)]);
  destination.value = target?.id ?? id;
  return target;
}

/** Selects an op or an engine, and opens the graph down to it. */
export async function show(id: string): Promise<void> {
  if (id.startsWith("engine:")) setView("segments");
  go({ panel: undefined, selected: id });
  await openDownTo(id, (box) => box.id !== id);
}

/** Brings the selection into view. An op or an engine may be inside a closed box, which `mayOpen` opens. */
export async function showSelected({ drawn }: Picture, mayOpen: boolean): Promise<void> {
  const id = selected.peek();
  if (id === undefined) return;
  const staysShut = !mayOpen || (id.startsWith("engine:") && view.peek() === "layers");
  if (drawn.has(id)) destination.value = id;
  else if (nodeOf(id, await contentsOf(view.peek())) >= 0)
    await openDownTo(id, (box, open) => (staysShut ? open.includes(box.id) : box.id !== id));
}

/** Selects a group of the present view, given the place of a node inside it. */
export async function showGroup(id: string, node: number): Promise<void> {
  go({ panel: undefined, selected: id });
  await openDownTo(id, (box) => box.id !== id, node);
}

export function showDrawn(id: string): void {
  go({ selected: id });
  destination.value = id;
}

export function showScope(id: string, opInside: string): void {
  setView("layers");
  go({ panel: undefined, selected: id });
  openDownTo(opId(opInside), (box) => box.id !== id);
}

/** Goes to the box that holds an op, opening nothing but sections. */
export async function showNear(op: string): Promise<void> {
  go({ panel: undefined });
  const box = await openDownTo(opId(op), ({ id, kind }, open) => kind === "section" || open.includes(id));
  if (box) go({ selected: box.id });
}

export function showOp(id: string): void {
  show(opId(id));
}

export function showEngine(name: string): void {
  show(engineId(name));
}

/** Marks ops and engines in the graph, and goes to the first. */
export function showNodes(label: string, ops: string[], engines: string[] = []): void {
  const ids = [...ops.map(opId), ...engines.map(engineId)];
  highlight.value = { label, ids };
  show(ids[0]);
}

/** Shows the graph coloured by one of the overlays in overlays.ts. */
export function showOverlay(color: string): void {
  go({ panel: undefined, color });
}
