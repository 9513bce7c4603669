import { Select, Toggle } from "../components/buttons";
import { Callout } from "../components/status";
import { addressKey, go } from "../data/address";
import type { SummaryJson } from "../data/generated";
import { titleOf } from "../data/runs";
import { AllRuns } from "./all_runs";
import { baseOf, comparableRuns } from "./base";
import { Fates } from "./fates";
import { Rewrites } from "./rewrites";
import { TwoRuns } from "./two_runs";
import "./compare.css";

const MODES: [key: string, label: string][] = [
  ["all", "All runs"],
  ["two", "Two runs"],
  ["original", "With the original"],
];
const askedMode = addressKey("compare");

function WithBase({ summary }: { summary: SummaryJson }) {
  const base = baseOf(summary);
  if (base !== undefined) return <TwoRuns base={base} isModel={summary.kind === "model"} />;
  const hasOthers = comparableRuns(summary).length > 0;
  return (
    <Callout>
      {hasOthers ? "Choose the run to compare this one with." : "There is no other run of this kind."}
    </Callout>
  );
}

function WithOriginal({ summary }: { summary: SummaryJson }) {
  if (summary.pairings.some(({ role }) => role === "original")) return <Fates />;
  return <Callout>Add the model as it was before conversion, in or near this one's folder.</Callout>;
}

export function ComparePanel({ summary }: { summary: SummaryJson }) {
  const isModel = summary.kind === "model";
  const [asked] = MODES.find(([key]) => key === askedMode.value) ?? MODES[0];
  const mode = isModel ? asked : "two";
  const others = comparableRuns(summary).map((name): [string, string] => [name, titleOf(name)]);
  return (
    <div class="page">
      {summary.is_rewritten && <Rewrites />}
      <div class="toolbar">
        {isModel && (
          <Toggle
            label="What to compare"
            value={mode}
            onChange={(compare) => go({ compare })}
            options={MODES}
          />
        )}
        {mode === "two" && summary.predicted && (
          <span class="muted">The prediction, against the real conversion</span>
        )}
        {mode === "two" && !summary.predicted && others.length > 0 && (
          <Select
            label="Changes since"
            value={baseOf(summary) ?? ""}
            options={[["", "Choose a run"], ...others]}
            onChange={(base) => go({ base })}
          />
        )}
      </div>
      {mode === "two" ? (
        <WithBase summary={summary} />
      ) : mode === "original" ? (
        <WithOriginal summary={summary} />
      ) : (
        <AllRuns summary={summary} />
      )}
    </div>
  );
}
