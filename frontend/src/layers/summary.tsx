import type { ComponentChildren } from "preact";
import { NEUTRAL, paletteColor, TENSORRT } from "../components/bar";
import { Facts } from "../components/status";
import type { ExportSummaryJson, LayerGroupJson } from "../data/generated";
import { duration, integer, lastPart, percent, plural } from "../format";
import { Breakdown } from "../time/breakdown";

const MOST_GROUPS = 6;
// The same colours as in the graph's overlay of precision.
const FIXED_COLORS: Record<string, string> = {
  FP32: paletteColor(0),
  FP16: TENSORRT,
  INT8: paletteColor(6),
  Reformat: "var(--error)",
  Unknown: NEUTRAL,
};
const FREE_COLORS = [4, 2, 7, 5, 3, 6].map(paletteColor);

export function microseconds(ms: number | null): number | null {
  return ms === null ? null : 1000 * ms;
}

function layersAndTime(count: number, ms: number | null): string {
  return plural(count, "layer") + (ms === null ? "" : ` · ${duration(1000 * ms)}`);
}

export function headline({ layer_count, total_ms }: ExportSummaryJson): string {
  return layersAndTime(layer_count, total_ms);
}

export function exportName({ engine, source, built_for }: ExportSummaryJson): string {
  return (engine ?? source) + (built_for ? ` for ${built_for}` : "");
}

function withRest(groups: LayerGroupJson[]): LayerGroupJson[] {
  if (groups.length <= MOST_GROUPS) return groups;
  const rest = groups.slice(MOST_GROUPS - 1);
  const sum = (part: (group: LayerGroupJson) => number) =>
    rest.reduce((total, group) => total + part(group), 0);
  const others = {
    name: `${rest.length} other types`,
    count: sum((group) => group.count),
    ms: rest.some((group) => group.ms !== null) ? sum((group) => group.ms ?? 0) : null,
    share: sum((group) => group.share),
  };
  return [...groups.slice(0, MOST_GROUPS - 1), others];
}

export function Groups({ groups }: { groups: LayerGroupJson[] }) {
  const free = [...FREE_COLORS];
  const parts = withRest(groups).map(({ name, count, ms, share }) => ({
    label: name,
    value: share,
    color: Object.hasOwn(FIXED_COLORS, name) ? FIXED_COLORS[name] : (free.shift() ?? NEUTRAL),
    amount: layersAndTime(count, ms),
  }));
  return <Breakdown parts={parts} />;
}

export function ExportFacts({ summary }: { summary: ExportSummaryJson }) {
  const { reformat_share, tensor_core_share, source, times_source, iterations } = summary;
  const of = summary.total_ms ? "of the time" : "of the layers";
  const file = (path: string) => <span title={path}>{lastPart(path)}</span>;
  const facts: [string, ComponentChildren][] = [
    ["Fused", summary.fused_count ? `${plural(summary.fused_count, "layer")}, each from several` : "none"],
    ["Reformatting", `${plural(summary.reformat_count, "layer")}, ${percent(reformat_share, 1)} ${of}`],
    [
      "Tensor Cores",
      tensor_core_share === null ? "unknown" : `${percent(tensor_core_share, 1)} ${of}, by tactic name`,
    ],
    [summary.from_plan ? "Stored in" : "File", file(source)],
  ];
  if (summary.built_for) facts.push(["Built for", summary.built_for]);
  if (times_source && times_source !== source) facts.push(["Profile", file(times_source)]);
  if (iterations) facts.push(["Iterations", integer(iterations)]);
  return <Facts facts={facts} />;
}
