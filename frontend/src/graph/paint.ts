// How each box looks: its placement or an overlay, added up over the nodes that it holds.
import { type BarPart, NATIVE, TENSORRT } from "../components/bar";
import type { BoxJson, ContentsJson, OverlayJson } from "../data/generated";
import { duration, flops } from "../format";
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

function countByEngine(nodes: Nodes): Map<string | null, number> {
  const counts = new Map<string | null, number>();
  for (const [, engine, isOp] of nodes) if (isOp) counts.set(engine, (counts.get(engine) ?? 0) + 1);
  return counts;
}

/** An engine's amount is not split among its ops, so only a box with the whole engine gets it. */
function amounts(overlay: OverlayJson, nodes: Nodes): (box: BoxJson) => number {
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

function paintAmounts(overlay: OverlayJson, nodes: Nodes, { drawn }: Picture): Painter {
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

export function paintOverlay(overlay: OverlayJson, { nodes }: ContentsJson, picture: Picture): Painter {
  return overlay.categories ? paintCategories(overlay, nodes) : paintAmounts(overlay, nodes, picture);
}

/** Tells which of some ops and engines, given as box ids, a box holds a node of. */
export function findWithin(ids: string[], { nodes }: ContentsJson): (box: BoxJson) => string[] {
  const wanted = new Set(ids);
  const matches = nodes.map(([id, engine]) =>
    [opId(id), engineId(engine ?? "")].find((each) => wanted.has(each)),
  );
  return ({ start, end }) => [...new Set(matches.slice(start, end))].filter((id) => id !== undefined);
}
