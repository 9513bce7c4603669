// A level's edges, with the tensors that they carry.
import { useMemo } from "preact/hooks";
import { plural } from "../format";
import { ROOT } from "./ids";
import type { Layout, PlacedEdge } from "./layout";
import { DETAIL_FONT, textWidth } from "./measure";
import type { Point } from "./worker";

function pathThrough(points: Point[]): string {
  const steps = points.slice(1).map(({ x, y }, index) => {
    const from = points[index];
    const middle = (from.y + y) / 2;
    return from.x === x ? `V${y}` : `C${from.x} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  return `M${points[0].x} ${points[0].y}${steps.join("")}`;
}

function arrowHead(points: Point[]): string {
  const { x, y } = points[points.length - 1];
  const back = points[0].y < y ? -6 : 6;
  return `M${x} ${y}l-3.5 ${back}h7z`;
}

interface Label extends Point {
  text: string;
  width: number;
}

interface Obstacle {
  y: number;
  left: number;
  right: number;
}

/** The stretch of each gap that an edge takes up at the labels' height. */
function curves({ points }: PlacedEdge): Obstacle[] {
  const found = [];
  for (let end = 2; end < points.length; end += 2) {
    const [from, to] = [points[end - 1], points[end]];
    const [middle, reach] = [(from.x + to.x) / 2, Math.abs(to.x - from.x) * 0.3];
    found.push({ y: (from.y + to.y) / 2, left: middle - reach, right: middle + reach });
  }
  return found;
}

/** Puts each label beside its edge, in the first gap with room. Without room, only the tooltip has it. */
function placeLabels(layout: Layout, tensors: string[][]): Label[] {
  const labels: Label[] = [];
  const own = layout.edges.map(curves);
  const taken = own.flat();
  const overhang = layout.id === ROOT ? Infinity : 0;
  const isFree = ({ x, y, width }: Label) =>
    x > -overhang &&
    x + width < layout.width + overhang &&
    taken.every((other) => Math.abs(other.y - y) > 12 || x > other.right + 3 || x + width + 3 < other.left);
  for (const [index, carried] of tensors.entries()) {
    const text = carried.length > 1 ? plural(carried.length, "tensor") : carried[0];
    if (!text) continue;
    const width = textWidth(text, DETAIL_FONT);
    const spots = own[index].slice(0, 2).flatMap(({ y, left, right }) => [
      { text, width, y, x: right + 7 },
      { text, width, y, x: left - 7 - width },
    ]);
    const repeats = labels.some(
      (other) => other.text === text && other.y === spots[0].y && Math.abs(other.x - spots[0].x) < 300,
    );
    const label = repeats ? undefined : spots.find(isFree);
    if (!label) continue;
    labels.push(label);
    taken.push({ y: label.y, left: label.x - 4, right: label.x + width + 4 });
  }
  return labels;
}

const KIND_NAMES = { data: "", control: "Control dependency", loop: "Next iteration" };
const TOOLTIP_TENSORS = 12;

function Line({
  placed,
  carried = [],
  selected,
}: {
  placed: PlacedEdge;
  carried?: string[];
  selected?: string;
}) {
  const { edge, points } = placed;
  const classes = [
    edge.kind,
    edge.crossing && "crossing",
    [edge.from, edge.to].includes(selected ?? "") && "near",
  ];
  const tooltip = [
    edge.crossing && "Crosses an engine's boundary",
    KIND_NAMES[edge.kind],
    ...carried.slice(0, TOOLTIP_TENSORS),
    carried.length > TOOLTIP_TENSORS && `and ${carried.length - TOOLTIP_TENSORS} more`,
  ];
  return (
    <g class={`edge ${classes.filter(Boolean).join(" ")}`}>
      <title>{tooltip.filter(Boolean).join("\n")}</title>
      <path class="line" d={pathThrough(points)} />
      <path class="head" d={arrowHead(points)} />
    </g>
  );
}

export function Edges({
  layout,
  tensors,
  selected,
}: {
  layout: Layout;
  tensors?: string[][];
  selected?: string;
}) {
  const near = layout.edges.some(({ edge }) => edge.from === selected || edge.to === selected)
    ? selected
    : undefined;
  const lines = useMemo(
    () =>
      layout.edges.map((placed, index) => (
        <Line key={index} placed={placed} carried={tensors?.[index]} selected={near} />
      )),
    [layout, tensors, near],
  );
  const labels = useMemo(
    () =>
      placeLabels(layout, tensors ?? []).map(({ text, x, y }, index) => (
        <text key={index} class="tensor" x={x} y={y + 4}>
          {text}
        </text>
      )),
    [layout, tensors],
  );
  return (
    <g>
      {lines}
      {[...new Set(layout.entries.values())].map((x) => (
        <circle key={x} class="port" cx={x} r={4} />
      ))}
      {labels}
    </g>
  );
}
