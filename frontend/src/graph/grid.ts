// Boxes with no edges between them, such as a stack's engines, in rows: dagre would make one endless rank.
import type { LayoutJob, LayoutResult } from "./worker";

const COLUMNS = 3;
const GUTTER = 36;
const LANE = 8;

type Ends = [from: number, to: number][];

export function suitsGrid(boxCount: number, ends: Ends): boolean {
  return boxCount > COLUMNS && ends.every(([from, to]) => from >= boxCount || to >= boxCount);
}

/** Edges come down the left of a column and leave down its right. Nodes past `boxCount` are ports. */
export function arrangeGrid({ sizes }: LayoutJob, boxCount: number, ends: Ends): LayoutResult {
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
