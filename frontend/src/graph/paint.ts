// How each box looks: its placement or an overlay, added up over the nodes that it holds.
import { type BarPart, NATIVE, paletteColor, TENSORRT } from "../components/bar";
import { type Box, type Contents, type Overlay, UNUSED } from "../data/types";
import { duration, flops } from "../format";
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

export type Painter = (box: Box) => Paint;
type Nodes = Contents["nodes"];

const NEUTRAL: Paint = { color: "var(--neutral)", strength: 0.1 };
const TINT = 0.26;
export const HEAT = "var(--heat)";

function paintParts(all: BarPart[]): Paint {
  const parts = all.filter((part) => part.value > 0);
  if (parts.length === 1) return { color: parts[0].color, strength: TINT };
  return parts.length ? { ...NEUTRAL, parts } : NEUTRAL;
}

export const paintPlacement: Painter = ({ id, kind, placement, ops, ops_in_engines }) => {
  if (kind === "input" || kind === "output" || id === UNUSED) return NEUTRAL;
  if (placement !== "mixed") return { color: placement === "tensorrt" ? TENSORRT : NATIVE, strength: TINT };
  return paintParts([
    { value: ops_in_engines, color: TENSORRT },
    { value: ops - ops_in_engines, color: NATIVE },
  ]);
};

export function categoryColors({
  categories = [],
}: Overlay): { key: string; label: string; color: string }[] {
  let unnamed = 0;
  return categories.map((category) => ({ ...category, color: category.color ?? paletteColor(unnamed++) }));
}

function formatAmount({ unit }: Overlay, amount: number): string {
  return unit === "flops" ? flops(amount) : duration(amount);
}

// Maps, because an op may be called "constructor".
function lookups({ ops, engines = {} }: Overlay) {
  return [
    new Map(Object.entries(ops)),
    new Map<string | null, string | number>(Object.entries(engines)),
  ] as const;
}

function paintCategories(overlay: Overlay, nodes: Nodes): Painter {
  const [ops, engines] = lookups(overlay);
  const keys = nodes.map(([id, engine, isOp]) => (isOp ? (ops.get(id) ?? engines.get(engine)) : undefined));
  const categories = categoryColors(overlay);
  return ({ start, end }) => {
    const counts = new Map<unknown, number>();
    for (const key of keys.slice(start, end)) counts.set(key, (counts.get(key) ?? 0) + 1);
    return paintParts(categories.map(({ key, color }) => ({ value: counts.get(key) ?? 0, color })));
  };
}

function countByEngine(nodes: Nodes): Map<string | null, number> {
  const counts = new Map<string | null, number>();
  for (const [, engine, isOp] of nodes) if (isOp) counts.set(engine, (counts.get(engine) ?? 0) + 1);
  return counts;
}

/** An engine's amount is not split among its ops, so only a box with the whole engine gets it. */
function amounts(overlay: Overlay, nodes: Nodes): (box: Box) => number {
  const [ops, engines] = lookups(overlay);
  const sizes = countByEngine(nodes);
  return ({ start, end }) => {
    const inside = nodes.slice(start, end);
    const whole = new Set<string | null>();
    for (const [engine, count] of countByEngine(inside)) {
      if (engines.has(engine) && count === sizes.get(engine)) whole.add(engine);
    }
    const ofOps = inside.reduce(
      (sum, [id, engine]) => sum + (whole.has(engine) ? 0 : Number(ops.get(id) ?? 0)),
      0,
    );
    return [...whole].reduce((sum, engine) => sum + Number(engines.get(engine)), ofOps);
  };
}

function paintAmounts(overlay: Overlay, nodes: Nodes, { drawn }: Picture): Painter {
  const amountOf = amounts(overlay, nodes);
  const closed = [...drawn.values()].filter(({ inner }) => !inner);
  const most = closed.reduce((most, { box }) => Math.max(most, amountOf(box)), 0);
  return (box) => {
    const amount = amountOf(box);
    if (!amount) return NEUTRAL;
    const strength = 0.06 + 0.5 * Math.min(1, amount / most);
    return { color: HEAT, strength, figure: formatAmount(overlay, amount) };
  };
}

export function paintOverlay(overlay: Overlay, { nodes }: Contents, picture: Picture): Painter {
  return overlay.categories ? paintCategories(overlay, nodes) : paintAmounts(overlay, nodes, picture);
}

/** Tells which of some ops and engines, given as box ids, a box holds a node of. */
export function findWithin(ids: string[], { nodes }: Contents): (box: Box) => string[] {
  const wanted = new Set(ids);
  const matches = nodes.map(([id, engine]) =>
    [opId(id), engineId(engine ?? "")].find((each) => wanted.has(each)),
  );
  return ({ start, end }) => [...new Set(matches.slice(start, end))].filter((id) => id !== undefined);
}
