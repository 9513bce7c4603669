// The verdict, and the lines under it.
import { Button } from "../components/buttons";
import { Icon } from "../components/icon";
import { Prose } from "../components/prose";
import { Badge, Callout, Spinner } from "../components/status";
import { askedChange, go, showChange } from "../data/address";
import { useRoute } from "../data/api";
import type { SummaryJson, WorkJson } from "../data/generated";
import { duration, lastPart, percent } from "../format";
import { settled } from "../graph/state";
import { Trials } from "./gpu_result";
import { Reduction } from "./reduction";
import { ShareControls } from "./share";
import { Doubts } from "./sources";
import { StripMap } from "./strip_map";

function whyUnknown({ open_inputs, open_loops }: WorkJson): string {
  if (open_inputs.length === 1) return `FLOPs need the shape of “${lastPart(open_inputs[0])}”`;
  if (open_inputs.length) return "FLOPs need the inputs' shapes";
  return open_loops.length ? "FLOPs depend on a loop's steps" : "FLOPs depend on the data";
}

function WorkShare() {
  const work = useRoute("work", settled.value ? {} : null).data;
  if (!work || !(work.flops || work.unknown_ops)) return null;
  return (
    <Button
      look="link"
      title="Estimated from convolutions, matrix products and einsums"
      onClick={() => go({ panel: "coverage" })}
    >
      {work.unknown_ops ? whyUnknown(work) : `${percent(work.flops_in_engines, work.flops)} of FLOPs`}
    </Button>
  );
}

function Verdict({ summary }: { summary: SummaryJson }) {
  const { kind, counts, predicted, preview, note } = summary;
  const hasShare = kind === "model" && Boolean(counts?.engine_count) && !counts?.unknown_engines;
  return (
    <div class="verdict">
      {predicted && <Badge tone="predicted">Predicted</Badge>}
      <h1 class={summary.is_doomed ? "doomed" : undefined}>{summary.headline}</h1>
      {hasShare && !summary.is_doomed && !summary.gpu_result && summary.judged_by === "ops" && <WorkShare />}
      {summary.facts.map((fact) => (
        <span key={fact}>{fact}</span>
      ))}
      {preview && (
        <Badge title="Converted without a GPU: the placement is real, but no engine was built.">
          Preview
        </Badge>
      )}
      {note && <Badge tone="warning note">{note}</Badge>}
    </div>
  );
}

function Prediction({ change_label, notes }: SummaryJson) {
  return (
    <p>
      What the converter's rules give with {change_label}. <Prose text={notes.join(" ")} />{" "}
      <Button look="link" onClick={() => showChange({})}>
        Back to the real conversion
      </Button>
    </p>
  );
}

function Latencies({ measurements }: SummaryJson) {
  const base = measurements[0].median_ms;
  return (
    <ul class="latencies" aria-label="Measured latency">
      {measurements.map(({ label, median_ms, first_ms, calls }, index) => (
        <li key={index} title={`Median of ${calls} warm calls`}>
          {label} <b>{duration(median_ms * 1000)}</b>{" "}
          <span class="muted">
            {index > 0 && base > 0 && median_ms > 0 && `${(base / median_ms).toFixed(2)}× the speed, `}
            first call {duration(first_ms * 1000)}
          </span>
        </li>
      ))}
    </ul>
  );
}

function FirstFinding({ ready }: { ready: boolean }) {
  const { data, error } = useRoute("findings", ready ? {} : null);
  const first = data?.findings[0];
  return (
    <div class="first-finding">
      {error && <span class="muted cut">{error}</span>}
      {data && <Icon name={first?.severity ?? "info"} />}
      {data && (
        <span class="cut" title={first?.title ?? data.checked}>
          {first?.title ?? data.checked}
        </span>
      )}
      {data && (
        <Button look="link" onClick={() => go({ panel: "findings" })}>
          {first && first.severity !== "info" ? "How to fix" : "More"} →
        </Button>
      )}
    </div>
  );
}

function Waiting() {
  if (!askedChange.value) return <header class="waiting" />;
  return (
    <header class="waiting predicted">
      <div class="toolbar">
        <Badge tone="predicted">Predicted</Badge>
        <Spinner>Working out the what-if…</Spinner>
      </div>
    </header>
  );
}

export function Header({ summary }: { summary: SummaryJson | undefined }) {
  if (!summary) return <Waiting />;
  return (
    <header class={summary.predicted ? "predicted" : undefined}>
      <div class="title-row">
        <Verdict summary={summary} />
        <ShareControls summary={summary} />
      </div>
      {summary.predicted && <Prediction {...summary} />}
      <Doubts pairings={summary.pairings} />
      {!!summary.gpu_result?.trials.length && <Trials {...summary.gpu_result} />}
      {summary.reduction.length > 0 && <Reduction steps={summary.reduction} />}
      {summary.measurements.length > 0 && <Latencies {...summary} />}
      <FirstFinding ready={settled.value || !summary.has_graph} />
      {summary.error && <Callout severity="error">It ended with: {summary.error}</Callout>}
      {summary.strip.length > 0 && <StripMap pieces={summary.strip} />}
    </header>
  );
}
