// Levels here are made up. Those that are neither a chain nor a grid go through the real worker and dagre.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { arrange } from "../src/graph/arrange";
import { type Layout, layOut, type PlacedBox, type Rect } from "../src/graph/layout";
import { HEADER_HEIGHT } from "../src/graph/measure";
import { arrangeRegular } from "../src/graph/regular";
import type { LayoutJob, Point } from "../src/graph/worker";
import "../src/graph/worker";
import type { BoxJson, EdgeJson } from "../src/data/generated";
import { UNUSED } from "../src/graph/ids";
import { Worker } from "./made_up_browser";

/** Boxes as "a b", and edges as "a>b". An end that is no box lies outside the level. */
function draw(boxes: string, edges: string, open: Record<string, Layout> = {}): Promise<Layout> {
  const ids = boxes.match(/\S+/g) ?? [];
  const ends = (edges.match(/\S+/g) ?? []).map((edge) => edge.split(">"));
  const level = {
    boxes: ids.map((id) => ({ id, label: id, detail: "", children: 0 }) as BoxJson),
    edges: ends.map(([from, to]): EdgeJson => ({ from, to, kind: "data", crossing: false })),
    open_at_first: [],
  };
  return layOut(
    "level",
    level,
    ids.map((id) => open[id]),
  );
}

function boxOf(layout: Layout, id: string): PlacedBox | undefined {
  return layout.boxes.find(({ box }) => box.id === id);
}

function rowsOf(layout: Layout): string[] {
  const tops = [...new Set(layout.boxes.map(({ y }) => y))].sort((a, b) => a - b);
  return tops.map((top) => layout.boxes.flatMap(({ box, y }) => (y === top ? box.id : [])).join(" "));
}

function overlap(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function dot(point: Point): Rect {
  return { ...point, width: 0, height: 0 };
}

function isWithin({ x, y, width, height }: Rect, layout: Layout): boolean {
  return x >= 0 && y >= 0 && x + width <= layout.width && y + height <= layout.height;
}

/** The upright stretches of a route. */
function stretches(points: Point[]): Rect[] {
  const starts = points.filter((_, index) => index % 2 === 0);
  return starts.map(({ x, y }, index) => {
    const end = points[2 * index + 1];
    return { x, y: Math.min(y, end.y), width: 0, height: Math.abs(end.y - y) };
  });
}

function isOnBorder({ x, y }: Point, box: Rect): boolean {
  return x > box.x && x < box.x + box.width && (y === box.y || y === box.y + box.height);
}

const WIDE = "a_box_with_a_much_longer_name";
const LEVELS: [name: string, boxes: string, edges: string, rows: string[]][] = [
  ["one box", "a", "in>a a>out", ["a"]],
  [
    "a chain with skips",
    `a ${WIDE} c d`,
    `a>${WIDE} ${WIDE}>c c>d a>c a>d in>c a>out`,
    ["a", WIDE, "c", "d"],
  ],
  ["a loop", "a b c", "a>b b>c c>a", ["a", "b", "c"]],
  ["a stack", `a ${WIDE} c d e f g`, "in>a in>e in>g a>out c>out g>out", [`a ${WIDE} c`, "d e f", "g"]],
  ["a diamond", `a ${WIDE} c d`, `a>${WIDE} a>c ${WIDE}>d c>d a>d in>d a>out`, ["a", `${WIDE} c`, "d"]],
  ["a loop with branches", "a b c d", "a>b a>c b>d c>d d>a", ["a", "b c", "d"]],
  ["unused constants", `a b c ${UNUSED}`, "a>b a>c", ["a", "b c", UNUSED]],
];

for (const [name, boxes, edges, rows] of LEVELS) {
  describe(`the layout of ${name}`, () => {
    it("runs down in flow order", async () => {
      assert.deepEqual(rowsOf(await draw(boxes, edges)), rows);
    });

    it("holds every box and edge, and no box covers another", async () => {
      const layout = await draw(boxes, edges);
      for (const placed of layout.boxes) {
        assert.ok(isWithin(placed, layout), placed.box.id);
        assert.deepEqual(
          layout.boxes.filter((other) => overlap(placed, other)),
          [placed],
        );
      }
      const points = layout.edges.flatMap((edge) => edge.points);
      assert.deepEqual(
        points.filter((point) => !isWithin(dot(point), layout)),
        [],
      );
    });

    it("joins each edge to its boxes, or to a port on the border", async () => {
      const layout = await draw(boxes, edges);
      assert.equal(layout.edges.map(({ edge }) => `${edge.from}>${edge.to}`).join(" "), edges);
      for (const { edge, points } of layout.edges) {
        const [first, last] = [points[0], points[points.length - 1]];
        const [source, target] = [boxOf(layout, edge.from), boxOf(layout, edge.to)];
        if (source) assert.ok(isOnBorder(first, source), edge.from);
        else assert.deepEqual(first, { x: layout.entries.get(edge.from), y: 0 });
        if (target) assert.ok(isOnBorder(last, target), edge.to);
        else assert.deepEqual(last, { x: layout.exits.get(edge.to), y: layout.height });
      }
    });

    it("takes each edge past every row between its ends, clear of the boxes", async () => {
      const layout = await draw(boxes, edges);
      for (const { edge, points } of layout.edges) {
        const heights = points.map(({ y }) => y);
        const [top, bottom] = [Math.min(...heights), Math.max(...heights)];
        for (const passed of layout.boxes.filter(({ y }) => y > top && y < bottom)) {
          const beside = stretches(points).filter(({ y }) => y === passed.y);
          const label = `${edge.from}>${edge.to} at ${passed.box.id}`;
          assert.equal(beside.length, 1, label);
          assert.ok(!overlap(beside[0], passed), label);
        }
      }
    });
  });
}

describe("a level", () => {
  it("has a size when it is empty", async () => {
    const { width, height } = await draw("", "");
    assert.ok(width > 0 && height > 0);
  });

  it("meets an open box at its ports", async () => {
    const inner = await draw("x y z", "a>x c>y x>z y>z z>d");
    const layout = await draw("a c b d", "a>b c>b b>d", { b: inner });
    const open = boxOf(layout, "b") as PlacedBox;
    assert.deepEqual([open.width, open.height], [inner.width, HEADER_HEIGHT + inner.height]);
    const [fromA, fromC, toD] = layout.edges.map(({ points }) => points);
    assert.equal(fromA.at(-1)?.x, open.x + Number(inner.entries.get("a")));
    assert.equal(fromC.at(-1)?.x, open.x + Number(inner.entries.get("c")));
    assert.equal(toD[0].x, open.x + Number(inner.exits.get("d")));
  });

  it("makes room below an open box, whose neighbour keeps its height", async () => {
    const diamond = ["a b c d", "a>b a>c b>d c>d"] as const;
    const inner = await draw("x y", "a>x x>y y>d");
    const [closed, opened] = [await draw(...diamond), await draw(...diamond, { b: inner })];
    const drops = opened.boxes.map(({ y }, index) => y - closed.boxes[index].y);
    assert.deepEqual(drops, [0, 0, 0, inner.height]);
  });
});

/** Boxes of one size, and edges as pairs of digits: "01 12". */
function jobOf(boxCount: number, edges: string): LayoutJob {
  return {
    sizes: Array.from({ length: boxCount }, () => [100, 40]),
    edges: (edges.match(/\d\d/g) ?? []).map(([from, to]) => [Number(from), Number(to), 1]),
  };
}

describe("a regular level", () => {
  function arranged(boxCount: number, edges: string) {
    const job = jobOf(boxCount, edges);
    return arrangeRegular(
      job,
      boxCount,
      job.edges.map(([from, to]) => [from, to]),
    );
  }

  it("is no branching level, broken chain or single row", () => {
    assert.equal(arranged(4, "01 02 13 23"), undefined);
    assert.equal(arranged(4, "01 01 23"), undefined);
    assert.equal(arranged(3, ""), undefined);
  });

  it("gives skips their own lanes on the left, the shortest nearest", () => {
    const bends = arranged(4, "03 02 01 12 23")?.bends.map((points) => points.map(({ x }) => x));
    assert.deepEqual(bends, [[-82, -82], [-66], [], [], []]);
  });
});

describe("the layout worker", () => {
  it("gives each job its own answer", async () => {
    const results = await Promise.all([arrange(jobOf(2, "01")), arrange(jobOf(3, "01 02"))]);
    assert.deepEqual(
      results.map(({ centers }) => centers.length),
      [2, 3],
    );
  });

  it("reports a job that fails", async () => {
    await assert.rejects(arrange({} as LayoutJob), /This level could not be laid out/);
  });

  it("fails the waiting jobs when it does not load, and starts afresh", async () => {
    const waiting = arrange(jobOf(2, "01"));
    const failed = Worker.latest;
    failed.onerror?.();
    await assert.rejects(waiting, /The layout script did not load/);
    assert.equal((await arrange(jobOf(2, "01"))).centers.length, 2);
    assert.notEqual(Worker.latest, failed);
  });
});
