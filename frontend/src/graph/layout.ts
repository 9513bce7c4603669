// Places one level's boxes and routes its edges. Edges that leave the level end at a port on its
// border, where the level around it takes them up.

import type { BoxJson, EdgeJson, LevelJson } from "../data/generated";
import { arrange } from "./arrange";
import { UNUSED } from "./ids";
import { closedSize, HEADER_HEIGHT } from "./measure";
import { arrangeRegular } from "./regular";
import type { LayoutJob, LayoutResult, Point } from "./worker";

export interface Rect extends Point {
  width: number;
  height: number;
}

export interface PlacedBox extends Rect {
  box: BoxJson;
  inner?: Layout;
}

export interface PlacedEdge {
  edge: EdgeJson;
  /** Pairs of points: an upright stretch past each rank. The gaps between them are curves. */
  points: Point[];
}

export interface Layout {
  id: string;
  width: number;
  height: number;
  boxes: PlacedBox[];
  edges: PlacedEdge[];
  /** The x of each port, by the outside box that it stands for. */
  entries: Map<string, number>;
  exits: Map<string, number>;
}

const RANK_GAP = 36;
const MARGIN = 18;
const LEAST_WIDTH = 330;

interface Wiring {
  job: LayoutJob;
  entries: Map<string, number>;
  exits: Map<string, number>;
  /** The two nodes of each of the level's edges. */
  ends: [from: number, to: number][];
}

function wiringOf({ boxes, edges }: LevelJson, sizes: LayoutJob["sizes"]): Wiring {
  const inside = new Map(boxes.map((box, index) => [box.id, index]));
  const [entries, exits] = [new Map<string, number>(), new Map<string, number>()];
  const job: LayoutJob = { sizes: [...sizes], edges: [] };
  const node = (id: string, ports: Map<string, number>) => {
    if (!inside.has(id) && !ports.has(id)) ports.set(id, job.sizes.push([1, 1]) - 1);
    return (inside.get(id) ?? ports.get(id)) as number;
  };
  const ends = edges.map((edge): [number, number] => [node(edge.from, entries), node(edge.to, exits)]);
  job.edges = ends.map(([from, to]) => (runsBack(from, to, boxes.length) ? [to, from, 1] : [from, to, 1]));
  if (boxes.length > 1 && boxes.at(-1)?.id === UNUSED)
    job.edges.push([boxes.length - 2, boxes.length - 1, 0]);
  pinPorts(job, [...entries.values()], [...exits.values()], boxes.length);
  return { job, entries, exits, ends };
}

/** Whether an edge runs against the flow. Turning such edges round leaves dagre no cycle to break. */
function runsBack(from: number, to: number, boxCount: number): boolean {
  return from < boxCount && from > to;
}

/** Ties the ports to a hidden first or last node, tightly enough to keep them on the outermost ranks. */
function pinPorts(job: LayoutJob, entries: number[], exits: number[], boxCount: number): void {
  const tight = job.edges.length + 1;
  const boxes = Array.from({ length: boxCount }, (_, index) => index);
  const sources = boxes.filter((box) => !job.edges.some(([, to]) => to === box));
  const sinks = boxes.filter((box) => !job.edges.some(([from]) => from === box));
  if (entries.length) {
    const first = job.sizes.push([1, 1]) - 1;
    for (const port of entries) job.edges.push([first, port, tight]);
    for (const source of sources) job.edges.push([entries[0], source, 0]);
  }
  if (exits.length) {
    const last = job.sizes.push([1, 1]) - 1;
    for (const port of exits) job.edges.push([port, last, tight]);
    for (const sink of sinks) job.edges.push([sink, exits[0], 0]);
  }
}

interface Band {
  top: number;
  bottom: number;
}

/** Each rank's extent, by dagre's y. Boxes hang from the top, so opening one does not move its neighbours. */
function stackRanks(centers: Point[], sizes: LayoutJob["sizes"], top: number): Map<number, Band> {
  const heights = new Map<number, number>();
  for (const [index, [, height]] of sizes.entries()) {
    heights.set(centers[index].y, Math.max(height, heights.get(centers[index].y) ?? 0));
  }
  const bands = new Map<number, Band>();
  for (const [y, height] of [...heights].sort((a, b) => a[0] - b[0])) {
    bands.set(y, { top, bottom: top + height });
    top += height + RANK_GAP;
  }
  return bands;
}

/** Where an edge meets a box: at its port if the box is open, else leaning towards the other end. */
function attachment({ x, width }: PlacedBox, port: number | undefined, towards: number): number {
  if (port !== undefined) return x + port;
  const center = x + width / 2;
  const reach = width / 2 - 14;
  return center + Math.max(-reach, Math.min(reach, (towards - center) / 5));
}

/** Turns dagre's answer into the level's own coordinates. */
class Router {
  readonly width: number;
  readonly height: number;
  readonly boxes: PlacedBox[];
  private readonly shift: number;
  private readonly bands: Map<number, Band>;

  constructor(
    boxes: Omit<PlacedBox, "x" | "y">[],
    private readonly wiring: Wiring,
    private readonly result: LayoutResult,
  ) {
    const sizes = wiring.job.sizes.slice(0, boxes.length);
    const ports = [...wiring.entries.values(), ...wiring.exits.values()].map((node) => result.centers[node]);
    const xs = [
      ...sizes.flatMap(([width], node) => [-1, 1].map((side) => result.centers[node].x + (side * width) / 2)),
      ...[...ports, ...result.bends.slice(0, wiring.ends.length).flat()].map((point) => point.x),
    ];
    const [left, right] = [Math.min, Math.max].map((pick) => xs.reduce((a, b) => pick(a, b), xs[0] ?? 0));
    this.width = Math.max(LEAST_WIDTH, right - left + 2 * MARGIN);
    this.shift = (this.width - left - right) / 2;
    this.bands = stackRanks(result.centers, sizes, wiring.entries.size ? RANK_GAP : MARGIN);
    this.height = ([...this.bands.values()].at(-1)?.bottom ?? 0) + (wiring.exits.size ? RANK_GAP : MARGIN);
    this.boxes = boxes.map((box, node) => ({
      ...box,
      x: this.x(node) - box.width / 2,
      y: this.band(node).top,
    }));
  }

  x(node: number): number {
    return this.result.centers[node].x + this.shift;
  }

  private band(node: number): Band {
    return this.bands.get(this.result.centers[node].y) as Band;
  }

  route(edge: EdgeJson, index: number): PlacedEdge {
    const [upper, lower] = this.wiring.job.edges[index];
    const back = upper !== this.wiring.ends[index][0];
    const passes = this.result.bends[index].flatMap(({ x, y }) => {
      const band = this.bands.get(y);
      return band ? upright(x + this.shift, band.top, band.bottom) : [];
    });
    // An edge that runs back would cross its own boxes to reach their ports.
    const start = this.leave(upper, back ? "" : edge.to, passes[0]?.x ?? this.x(lower));
    const end = this.arrive(lower, back ? "" : edge.from, (passes.at(-1) ?? start[0]).x);
    const points = [...start, ...passes, ...end];
    return { edge, points: back ? points.map(({ x, y }) => ({ x: x + 10, y })).reverse() : points };
  }

  private leave(node: number, target: string, towards: number): Point[] {
    const box = this.boxes[node];
    if (!box) return upright(this.x(node), 0, 0);
    const x = attachment(box, box.inner?.exits.get(target), towards);
    return upright(x, box.y + box.height, this.band(node).bottom);
  }

  private arrive(node: number, source: string, towards: number): Point[] {
    const box = this.boxes[node];
    if (!box) return upright(this.x(node), this.height, this.height);
    return upright(attachment(box, box.inner?.entries.get(source), towards), box.y - 6, box.y);
  }
}

function upright(x: number, top: number, bottom: number): Point[] {
  return [
    { x, y: top },
    { x, y: bottom },
  ];
}

export async function layOut(id: string, level: LevelJson, inners: (Layout | undefined)[]): Promise<Layout> {
  const boxes = level.boxes.map((box, index) => {
    const inner = inners[index];
    const [width, height] = inner ? [inner.width, HEADER_HEIGHT + inner.height] : closedSize(box);
    return { box, inner, width, height };
  });
  const wiring = wiringOf(
    level,
    boxes.map(({ width, height }) => [width, height]),
  );
  const { job, ends } = wiring;
  const result = arrangeRegular(job, boxes.length, ends) ?? (await arrange(job));
  const router = new Router(boxes, wiring, result);
  const placePorts = (ports: Map<string, number>) =>
    new Map([...ports].map(([key, node]) => [key, router.x(node)]));
  return {
    id,
    width: router.width,
    height: router.height,
    boxes: router.boxes,
    edges: level.edges.map((edge, index) => router.route(edge, index)),
    entries: placePorts(wiring.entries),
    exits: placePorts(wiring.exits),
  };
}
