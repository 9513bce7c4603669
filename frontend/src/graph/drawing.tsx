// The SVG of a laid-out level, and of the open boxes in it.
import { useMemo } from "preact/hooks";
import type { BarPart } from "../components/bar";
import type { BoxJson, Routes } from "../data/generated";
import { Edges } from "./edges";
import type { Layout, PlacedBox } from "./layout";
import {
  BUTTON_WIDTH,
  DETAIL_FONT,
  HEADER_HEIGHT,
  LABEL_FONT,
  shorten,
  TEXT_INSET,
  textRoom,
  textStart,
  textWidth,
} from "./measure";
import type { Painter } from "./paint";

export interface Dressing {
  paint: Painter;
  /** How many of the highlighted ops and engines a box holds. */
  hits: (box: BoxJson) => number;
  /** What went wrong with the engines and ops in a box, or is predicted to. */
  marks: (box: BoxJson) => string[];
  tensors: Routes["tensors"];
  selected: string | undefined;
}

const BAR_HEIGHT = 4;
// An arrow that runs in a circle.
const LOOP_SIGN = "M25.6 22.5a7 7 0 1 1-1.5-6.5M25 11.5v5h-5";

function PartsBar({ parts, width }: { parts: BarPart[]; width: number }) {
  const total = parts.reduce((sum, part) => sum + part.value, 0);
  let x = TEXT_INSET;
  return parts.map(({ value, color }) => {
    const length = ((width - 2 * TEXT_INSET) * value) / total;
    x += length;
    return (
      <rect
        key={color}
        x={x - length}
        y={HEADER_HEIGHT - BAR_HEIGHT - 3}
        width={length}
        height={BAR_HEIGHT}
        style={{ fill: color }}
      />
    );
  });
}

/** Small labels on a box's upper edge, from the right. */
function Tags({ tags, width }: { tags: [kind: string, text: string][]; width: number }) {
  let right = width - 6;
  return tags.map(([kind, text]) => {
    const length = textWidth(text, DETAIL_FONT) + 12;
    right -= length + 4;
    return (
      <g key={kind} class={`tag ${kind}`} transform={`translate(${right + 4} -10)`}>
        <rect width={length} height={15} rx={7.5} />
        <text x={6} y={11.5}>
          {text}
        </text>
      </g>
    );
  });
}

function Opener({ x, open }: { x: number; open: boolean }) {
  return (
    <g class="opener" transform={`translate(${x} 9)`}>
      <title>{open ? "Close" : "Open"}</title>
      <rect width={22} height={22} rx={4} />
      <path d={open ? "M6.5 11h9" : "M6.5 11h9M11 6.5v9"} />
    </g>
  );
}

/** A closed box, or the title bar of an open one. */
function drawFace({ box, width, inner }: PlacedBox, dressing: Dressing) {
  const { color, strength, parts, figure } = dressing.paint(box);
  const [hits, marks] = [dressing.hits(box), dressing.marks(box)];
  const tags: [string, string][] = [];
  if (figure) tags.push(["figure", figure]);
  if (marks.length) tags.push(["mark", `! ${marks.join(", ")}`]);
  if (hits > 1 && !inner) tags.push(["hits", `${hits}`]);
  const isEnd = box.kind === "input" || box.kind === "output";
  const shape = { width, height: HEADER_HEIGHT, rx: isEnd ? HEADER_HEIGHT / 2 : 5 };
  const text = isEnd ? { x: width / 2, "text-anchor": "middle" } : { x: textStart(box) };
  const room = textRoom(box, width);
  const lift = parts ? 2 : 0;
  return (
    <g
      class={`box${hits && !inner ? " hit" : ""}`}
      data-box={box.id}
      data-kind={box.kind}
      data-placement={box.placement}
      data-open={box.children ? Boolean(inner) : undefined}
      data-selected={box.id === dressing.selected || undefined}
      style={{ "--color": color }}
    >
      <title>{[box.name, box.label, box.detail].filter(Boolean).join("\n")}</title>
      {box.kind === "engine" && box.engines > 1 && !inner && <rect class="base" {...shape} x={4} y={4} />}
      <rect class="base" {...shape} />
      <rect class="tint" {...shape} fill-opacity={strength} />
      <g class="words" key={Boolean(inner)}>
        {box.kind === "loop" && <path class="sign" d={LOOP_SIGN} />}
        <text class="label" {...text} y={box.detail ? 19 - lift : 26}>
          {shorten(box.label, LABEL_FONT, room)}
        </text>
        <text class="detail" {...text} y={34 - 1.5 * lift}>
          {shorten(box.detail, DETAIL_FONT, room)}
        </text>
      </g>
      {parts && <PartsBar parts={parts} width={width} />}
      {box.children > 0 && <Opener x={width - BUTTON_WIDTH - 3} open={Boolean(inner)} />}
      <Tags tags={tags} width={width} />
    </g>
  );
}

/** A memoized `drawFace`, which keeps a click quick among thousands of boxes. */
function Face({ placed, dressing }: { placed: PlacedBox; dressing: Dressing }) {
  const { box, width, inner } = placed;
  const { paint, hits, marks, selected } = dressing;
  return useMemo(
    () => drawFace(placed, dressing),
    [box, width, !inner, paint, hits, marks, box.id === selected],
  );
}

export function Drawing({ layout, dressing }: { layout: Layout; dressing: Dressing }) {
  return (
    <>
      <Edges layout={layout} tensors={dressing.tensors[layout.id]} selected={dressing.selected} />
      {layout.boxes.map((placed) => (
        <g key={placed.box.id} transform={`translate(${placed.x} ${placed.y})`}>
          {placed.inner && (
            <>
              <rect
                class="frame"
                data-frame={placed.box.id}
                width={placed.width}
                height={placed.height}
                rx={5}
                style={{ "--color": dressing.paint(placed.box).color }}
              />
              <g transform={`translate(0 ${HEADER_HEIGHT})`}>
                <Drawing layout={placed.inner} dressing={dressing} />
              </g>
            </>
          )}
          <Face placed={placed} dressing={dressing} />
        </g>
      ))}
    </>
  );
}
