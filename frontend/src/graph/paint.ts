// How each box looks: its placement or an overlay, added up over the nodes that it holds.
import { type BarPart, HEAT, NATIVE, NEUTRAL, TENSORRT } from "../components/bar";
import type { BoxJson, ContentsJson, OverlayJson } from "../data/generated";
import { about, duration, flops, tally } from "../format";
import { UNUSED } from "./ids";
import type { Picture } from "./levels";
import { engineId, opId } from "./navigate";

export interface Paint {
  color: string;
  /** How strongly the colour fills the box, from 0 to 1. */
  strength: number;
  /** A bar along the bottom, for a box with more than one colour. */
  parts?: BarPart[];
  figure?: string;
}

export type Painter = (box: BoxJson) => Paint;
type Nodes = ContentsJson["nodes"];

const PLAIN: Paint = { color: NEUTRAL, strength: 0.1 };
const TINT = 0.26;

function paintParts(all: BarPart[]): Paint {
  const parts = all.filter((part) => part.value > 0);
  if (parts.length === 1) return { color: parts[0].color, strength: TINT };
  return parts.length ? { ...PLAIN, parts } : PLAIN;
}

export const paintPlacement: Painter = ({ id, kind, placement, ops, ops_in_engines }) => {
  if (kind === "input" || kind === "output" || id === UNUSED) return PLAIN;
  if (placement !== "mixed") return { color: placement === "tensorrt" ? TENSORRT : NATIVE, strength: TINT };
  return paintParts([
    { value: ops_in_engines, color: TENSORRT },
    { value: ops - ops_in_engines, color: NATIVE },
  ]);
};

function formatAmount({ unit }: OverlayJson, amount: number): string {
  return unit === "flops" ? flops(amount) : duration(amount);
}

// Maps, because an op may be called "constructor".
function lookups({ ops, engines = {} }: OverlayJson) {
  return [
    new Map(Object.entries(ops)),
    new Map<string | null, string | number>(Object.entries(engines)),
  ] as const;
}

function paintCategories(overlay: OverlayJson, nodes: Nodes): Painter {
  const [ops, engines] = lookups(overlay);
  const keys = nodes.map(([id, engine, isOp]) => (isOp ? (ops.get(id) ?? engines.get(engine)) : undefined));
  const categories = overlay.categories ?? [];
  return ({ start, end }) => {
    const counts = new Map<unknown, number>();
    for (const key of keys.slice(start, end)) counts.set(key, (counts.get(key) ?? 0) + 1);
    return paintParts(categories.map(({ key, color }) => ({ value: counts.get(key) ?? 0, color })));
  };
}

interface Amount {
  amount: number;
  /** Whether the box holds only part of an engine, whose amount is known only as a whole. */
  isEstimate: boolean;
}

function amounts(overlay: OverlayJson, nodes: Nodes): (box: BoxJson) => Amount {
  const [ops] = lookups(overlay);
  const estimates = new Map(Object.entries(overlay.estimates ?? {}));
  const countByEngine = (some: Nodes) => {
    const divided = some.filter(([id]) => estimates.has(id));
    return tally(divided, ([, engine]) => engine ?? "");
  };
  const sizes = new Map(countByEngine(nodes));
  return ({ start, end }) => {
    const inside = nodes.slice(start, end);
    return {
      amount: inside.reduce((sum, [id]) => sum + Number(ops.get(id) ?? 0) + (estimates.get(id) ?? 0), 0),
      isEstimate: countByEngine(inside).some(([engine, count]) => count !== sizes.get(engine)),
    };
  };
}

function paintAmounts(overlay: OverlayJson, nodes: Nodes, { drawn }: Picture): Painter {
  const amountOf = amounts(overlay, nodes);
  const closed = [...drawn.values()].filter(({ inner }) => !inner);
  const most = closed.reduce((most, { box }) => Math.max(most, amountOf(box).amount), 0);
  return (box) => {
    const { amount, isEstimate } = amountOf(box);
    if (!amount) return PLAIN;
    const strength = 0.06 + 0.5 * Math.min(1, amount / most);
    const figure = formatAmount(overlay, amount);
    return { color: HEAT, strength, figure: isEstimate ? about(figure) : figure };
  };
}

export function paintOverlay(overlay: OverlayJson, { nodes }: ContentsJson, picture: Picture): Painter {
  return overlay.categories ? paintCategories(overlay, nodes) : paintAmounts(overlay, nodes, picture);
}

/** Returns a function that tells which of `ids`, the box ids of ops and engines, lie in a box. */
export function findWithin(ids: string[], { nodes }: ContentsJson): (box: BoxJson) => string[] {
  const wanted = new Set(ids);
  const matches = nodes.map(([id, engine]) =>
    [opId(id), engineId(engine ?? "")].find((each) => wanted.has(each)),
  );
  return ({ start, end }) => [...new Set(matches.slice(start, end))].filter((id) => id !== undefined);
}
