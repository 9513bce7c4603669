// A level's edges, with the tensors that they carry.
import { useMemo } from "preact/hooks";
import { plural } from "../format";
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

/** Labels sit in the gap that an edge first crosses. One with no room is left to the edge's tooltip. */
function placeLabels(layout: Layout, tensors: string[][]): Label[] {
  const labels: Label[] = [];
  for (const [index, { points }] of layout.edges.entries()) {
    const carried = tensors[index] ?? [];
    const text = carried.length > 1 ? plural(carried.length, "tensor") : carried[0];
    if (!text) continue;
    const width = textWidth(text, DETAIL_FONT);
    const [middle, y] = [(points[1].x + points[2].x) / 2, (points[1].y + points[2].y) / 2 + 4];
    const neighbours = labels.filter((other) => Math.abs(other.y - y) < 12);
    if (neighbours.some((other) => other.text === text && Math.abs(other.x - middle) < 300)) continue;
    const isFree = (x: number) =>
      x > 0 &&
      x + width < layout.width &&
      neighbours.every((other) => x > other.x + other.width + 6 || x + width + 6 < other.x);
    const x = [middle + 7, middle - 7 - width].find(isFree);
    if (x !== undefined) labels.push({ text, width, x, y });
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
  const labels = useMemo(() => placeLabels(layout, tensors ?? []), [layout, tensors]);
  return (
    <g>
      {layout.edges.map((placed, index) => (
        <Line key={index} placed={placed} carried={tensors?.[index]} selected={selected} />
      ))}
      {[...layout.entries.values()].map((x) => (
        <circle key={x} class="port" cx={x} r={4} />
      ))}
      {labels.map(({ text, x, y }, index) => (
        <text key={index} class="tensor" x={x} y={y}>
          {text}
        </text>
      ))}
    </g>
  );
}
