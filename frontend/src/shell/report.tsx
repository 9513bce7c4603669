// The offline report: which runs go into it, and the view that it opens with.
import { signal } from "@preact/signals";
import { baseOf } from "../compare/base";
import { address, chosenFor, only } from "../data/address";
import type { SummaryJson } from "../data/generated";
import { writeHash } from "../data/hash";
import { VIEW_ELEMENT } from "../data/offline";
import { download } from "../data/request";
import { listing, runQuery, titleOf } from "../data/runs";

const VIEW_KEYS = ["panel", "compare", "view", "color", "open", "selected", "export"];

/** What the viewer has ticked or unticked, since the menu was opened. */
export const ticks = signal(new Map<string, boolean>());

/** The other run that the view on show depends on. */
function comparedRun(summary: SummaryJson): string | undefined {
  const { base, panel, compare, color } = address.value;
  const showsTwoRuns = panel === "compare" && (compare === "two" || summary.kind !== "model");
  const isCompared = base !== undefined || showsTwoRuns || color === "change";
  return isCompared && !summary.predicted ? baseOf(summary) : undefined;
}

function otherRuns({ name }: SummaryJson): string[] {
  return listing.value?.runs.map((run) => run.name).filter((run) => run !== name) ?? [];
}

function includedRuns(summary: SummaryJson): string[] {
  const compared = comparedRun(summary);
  return otherRuns(summary).filter((run) => ticks.value.get(run) ?? run === compared);
}

export function reportContents(summary: SummaryJson): string {
  const { title, predicted, change_label } = summary;
  const prediction = predicted ? [`its prediction with ${change_label}`] : [];
  return `Includes ${[title, ...prediction, ...includedRuns(summary).map(titleOf)].join("; ")}`;
}

export async function report(summary: SummaryJson): Promise<Blob> {
  const include = [summary.name, ...includedRuns(summary)];
  const base = include.find((run) => run === comparedRun(summary));
  const chosen = chosenFor((run) => include.includes(run));
  const page = await download("export", { ...runQuery.value, include, base, chosen });
  // The view is appended here, since a long list of open boxes would not fit into a request.
  const view = writeHash("", { run: summary.name, ...only(VIEW_KEYS, address.value), ...(base && { base }) });
  return new Blob([page, `<script type="text/plain" id="${VIEW_ELEMENT}">${view}</script>\n`]);
}

export function ReportRuns({ summary }: { summary: SummaryJson }) {
  const [others, included] = [otherRuns(summary), includedRuns(summary)];
  if (!others.length) return null;
  const tick = (run: string, isOn: boolean) => {
    ticks.value = new Map(ticks.value).set(run, isOn);
  };
  return (
    <details class="report-runs">
      <summary>Choose other runs for the report</summary>
      <div>
        {others.map((run) => (
          <label key={run}>
            <input
              type="checkbox"
              checked={included.includes(run)}
              onChange={(event) => tick(run, event.currentTarget.checked)}
            />
            {titleOf(run)}
          </label>
        ))}
      </div>
    </details>
  );
}
