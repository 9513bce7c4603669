// The ways to colour the graph, besides placement.
import { baseOf, baseQuery } from "../compare/base";
import { addressKey, type Params } from "../data/address";
import { type Answer, useRoute } from "../data/api";
import type { OverlayJson, SummaryJson } from "../data/generated";

interface OverlayChoice {
  name: string;
  label: string;
  applies: (summary: SummaryJson) => boolean;
  /** What the `overlay` route needs besides the name. */
  query?: (summary: SummaryJson) => Params;
}

const isModel = (summary: SummaryJson) => summary.kind === "model";
export const PLACEMENT = "placement";

const OVERLAYS: OverlayChoice[] = [
  { name: PLACEMENT, label: "Placement", applies: isModel },
  { name: "reason", label: "Reason", applies: isModel },
  { name: "precision", label: "Precision", applies: (summary) => summary.counts?.engine_count !== 0 },
  { name: "flops", label: "FLOPs", applies: isModel },
  { name: "time", label: "Time", applies: (summary) => summary.has_timing || summary.has_layer_times },
  { name: "rewrite", label: "Rewrite", applies: (summary) => summary.is_rewritten },
  {
    name: "change",
    label: "Change",
    applies: (summary) => isModel(summary) && baseOf(summary) !== undefined,
    query: (summary) => baseQuery(baseOf(summary)),
  },
];

const askedColor = addressKey("color");

export function overlayChoices(summary: SummaryJson): OverlayChoice[] {
  return OVERLAYS.filter((choice) => choice.applies(summary));
}

export function useOverlay(summary: SummaryJson | undefined): Answer<OverlayJson> & { name?: string } {
  const choices = summary ? overlayChoices(summary) : [];
  const choice = choices.find(({ name }) => name === askedColor.value) ?? choices[0];
  const query =
    summary && choice && choice.name !== PLACEMENT ? { name: choice.name, ...choice.query?.(summary) } : null;
  return { ...useRoute("overlay", query), name: choice?.name };
}
