// Two regular shapes of level that come out better, and much sooner, without dagre.
// In both, the nodes past `boxCount` are ports.
import type { LayoutJob, LayoutResult } from "./worker";

const COLUMNS = 3;
const GUTTER = 36;
const LANE = 8;

type Ends = [from: number, to: number][];

/** Lays out a grid or a chain. Returns undefined for a level of any other shape. */
export function arrangeRegular(job: LayoutJob, boxCount: number, ends: Ends): LayoutResult | undefined {
  const isUnlinked = ends.every(([from, to]) => from >= boxCount || to >= boxCount);
  return isUnlinked && boxCount > COLUMNS
    ? arrangeGrid(job, boxCount, ends)
    : arrangeChain(job, boxCount, ends);
}

/** Boxes that each feed the next, in one column. Edges that skip boxes pass on the left, the shortest nearest. */
function arrangeChain({ sizes, edges }: LayoutJob, boxCount: number, ends: Ends): LayoutResult | undefined {
  const linked = new Set(edges.filter(([from, to]) => to === from + 1 && to < boxCount).map(([, to]) => to));
  if (linked.size < boxCount - 1) return undefined;
  const passed = ends.map(([from, to]) => {
    const rows = [from < boxCount ? from : -1, Math.min(to, boxCount)].sort((a, b) => a - b);
    return Array.from({ length: rows[1] - rows[0] - 1 }, (_, step) => rows[0] + 1 + step);
  });
  const reach = sizes.map(([width]) => width / 2);
  const lanes = new Map<number[], number>();
  for (const rows of passed.toSorted((a, b) => a.length - b.length)) {
    const lane = Math.max(0, ...rows.map((row) => reach[row])) + 2 * LANE;
    for (const row of rows) reach[row] = lane;
    lanes.set(rows, -lane);
  }
  return {
    centers: sizes.map((_, node) => ({ x: 0, y: node < boxCount ? node : -1 })),
    bends: passed.map((rows) => rows.map((y) => ({ x: lanes.get(rows) ?? 0, y }))),
  };
}

/**
 * Boxes with no edges between them, such as a stack's engines, in rows rather than one endless rank.
 * Edges come down the left of a column and leave down its right.
 */
function arrangeGrid({ sizes }: LayoutJob, boxCount: number, ends: Ends): LayoutResult {
  const rows = Array.from({ length: Math.ceil(boxCount / COLUMNS) }, (_, row) => row);
  const widths = Array<number>(COLUMNS).fill(0);
  for (let box = 0; box < boxCount; box++)
    widths[box % COLUMNS] = Math.max(widths[box % COLUMNS], sizes[box][0]);
  const left = (column: number) => widths.slice(0, column).reduce((sum, width) => sum + width + GUTTER, 0);
  const middle = (left(COLUMNS) - GUTTER) / 2;
  const centers = sizes.map((_, node) =>
    node < boxCount
      ? { x: left(node % COLUMNS) + widths[node % COLUMNS] / 2, y: Math.floor(node / COLUMNS) }
      : { x: middle, y: -1 },
  );
  const bends = ends.map(([from, to]) => {
    const box = Math.min(from, to);
    const { x, y } = centers[box];
    const side = widths[box % COLUMNS] / 2 + LANE;
    return box === to
      ? rows.slice(0, y).map((y) => ({ x: x - side, y }))
      : rows.slice(y + 1).map((y) => ({ x: x + side, y }));
  });
  return { centers, bends };
}
