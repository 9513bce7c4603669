// One view of one run: its levels and their layouts, fetched and computed as boxes open.
import { signal } from "@preact/signals";
import { ask, cached } from "../data/api";
import type { BoxJson, ContentsJson, LevelJson, Routes, ViewName } from "../data/generated";
import { type Query, request, routeUrl } from "../data/request";
import { runQuery, runRevision, shownRevision } from "../data/runs";
import { ROOT } from "./ids";
import { type Layout, layOut, type PlacedBox } from "./layout";
import { HEADER_HEIGHT } from "./measure";

const MOST_PREPARED = 10;
const BOXES_PER_REQUEST = 40;

/** A box that is drawn, in the whole picture's coordinates. */
export interface Drawn extends PlacedBox {
  parent?: Drawn;
}

export interface Picture {
  levels: Levels;
  open: string[];
  root: Layout;
  /** Each box comes before those inside it. */
  drawn: Map<string, Drawn>;
}

function flatten(layout: Layout, into: Map<string, Drawn>, parent?: Drawn): Map<string, Drawn> {
  const [left, top] = parent ? [parent.x, parent.y + HEADER_HEIGHT] : [0, 0];
  for (const placed of layout.boxes) {
    const drawn = { ...placed, x: left + placed.x, y: top + placed.y, parent };
    into.set(placed.box.id, drawn);
    if (placed.inner) flatten(placed.inner, into, drawn);
  }
  return into;
}

export class Levels {
  /** What each edge carries, by level. It needs shape inference, so it comes after the picture. */
  readonly tensors = signal<Routes["tensors"]>({});
  private readonly known = new Map<string, LevelJson>();
  private readonly asked = new Map<string, Promise<void>>();
  private readonly layouts = new Map<string, { inners: (Layout | undefined)[]; layout: Promise<Layout> }>();

  constructor(
    readonly view: ViewName,
    readonly query: Query,
  ) {}

  private async requestAll<R extends "level" | "tensors">(route: R, ids: string[]): Promise<Routes[R]> {
    const batches = [];
    for (let start = 0; start < ids.length; start += BOXES_PER_REQUEST) {
      const box = ids.slice(start, start + BOXES_PER_REQUEST);
      batches.push(request(route, { ...this.query, ...shownRevision(), box }));
    }
    return Object.assign({}, ...(await Promise.all(batches)));
  }

  /** Asks for each level once, however many callers are waiting for it. */
  async load(ids: string[]): Promise<void> {
    const missing = ids.filter((id) => !this.known.has(id) && !this.asked.has(id));
    const arrival = this.requestAll("level", missing)
      .then((levels) => {
        for (const [id, level] of Object.entries(levels)) this.known.set(id, level);
      })
      .catch((error) => {
        for (const id of missing) this.asked.delete(id);
        throw error;
      });
    for (const id of missing) this.asked.set(id, arrival);
    await Promise.all(ids.map((id) => this.asked.get(id)));
  }

  /** Whether a box that has been asked for exists. */
  has(id: string): boolean {
    return this.known.has(id);
  }

  async loadTensors({ drawn }: Picture): Promise<void> {
    const shown = [ROOT, ...[...drawn.values()].filter(({ inner }) => inner).map(({ box }) => box.id)];
    const missing = shown.filter((id) => !(id in this.tensors.peek()));
    if (!missing.length) return;
    const fresh = await this.requestAll("tensors", missing);
    this.tensors.value = { ...this.tensors.peek(), ...fresh };
  }

  /** Lays a level out again only if a box in it has changed. */
  private async layout(id: string, open: Set<string>): Promise<Layout | undefined> {
    const level = this.known.get(id);
    if (!level) return undefined;
    const inners = await Promise.all(
      level.boxes.map((box) => (open.has(box.id) ? this.layout(box.id, open) : undefined)),
    );
    const last = this.layouts.get(id);
    if (last?.inners.every((inner, index) => inner === inners[index])) return last.layout;
    const layout = layOut(id, level, inners);
    this.layouts.set(id, { inners, layout });
    layout.catch(() => this.layouts.delete(id));
    return layout;
  }

  /** Gets closed boxes ready, one at a time, while the user is still deciding which to open. */
  async prepare(boxes: BoxJson[], stop: AbortSignal): Promise<void> {
    for (const { id } of boxes.filter((box) => box.children).slice(0, MOST_PREPARED)) {
      if (stop.aborted) return;
      await this.load([id]);
      if (!this.layouts.has(id)) await this.layout(id, new Set());
    }
  }

  async picture(asked: string[] | undefined): Promise<Picture> {
    await this.load([ROOT, ...(asked ?? [])]);
    const open = asked ?? this.known.get(ROOT)?.open_at_first ?? [];
    await this.load(open);
    const root = (await this.layout(ROOT, new Set(open))) as Layout;
    return { levels: this, open, root, drawn: flatten(root, new Map()) };
  }

  /** The boxes around a node, from the outermost down to the first that `descend` refuses. */
  async pathTo(node: number, descend: (box: BoxJson) => boolean): Promise<BoxJson[]> {
    const path: BoxJson[] = [];
    for (let id = ROOT; ; ) {
      await this.load([id]);
      const box = this.known.get(id)?.boxes.find(({ start, end }) => start <= node && node < end);
      if (box) path.push(box);
      if (!box?.children || !descend(box)) return path;
      id = box.id;
    }
  }
}

export function levelsOf(view: ViewName): Promise<Levels> {
  const query = { ...runQuery.value, view };
  return cached(routeUrl("levels", query) + runRevision.value, async () => new Levels(view, query));
}

export function contentsOf(view: ViewName): Promise<ContentsJson> {
  return ask("contents", { view });
}
