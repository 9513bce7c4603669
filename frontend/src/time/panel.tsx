import type { ComponentChildren } from "preact";
import { NATIVE, NEUTRAL, paletteColor, TENSORRT } from "../components/bar";
import { Button } from "../components/buttons";
import { Callout, Facts, Loaded, Section } from "../components/status";
import { useRoute } from "../data/api";
import type { TimePartJson, TimingJson } from "../data/generated";
import { duration, percent, plural } from "../format";
import { showOverlay } from "../graph/navigate";
import { Breakdown } from "./breakdown";
import { TimeTables } from "./tables";

const COLORS: Record<TimePartJson["key"], string> = {
  engines: TENSORRT,
  converted: TENSORRT,
  fallback: paletteColor(1),
  native: NATIVE,
  cpu: paletteColor(7),
  plumbing: paletteColor(4),
  copies: paletteColor(0),
  unattributed: NEUTRAL,
};

function facts(timing: TimingJson): [string, ComponentChildren][] {
  const rows: [string, ComponentChildren][] = [];
  if (timing.calls && timing.calls > 1 && timing.per_call_us) {
    rows.push(["Each call", `${duration(timing.per_call_us)}, in about ${plural(timing.calls, "call")}`]);
  }
  for (const { name, span_us, idle_us } of timing.gpus) {
    const share = percent(idle_us, span_us);
    rows.push([`${name} idle`, `${duration(idle_us)} (${share}) between its first kernel and its last`]);
  }
  if (timing.basis === "GPU time") {
    const share = timing.tensor_core_share;
    const known = share !== null && `${percent(share, 1)} of kernel time, by kernel name`;
    rows.push(["Tensor Cores", known || "unknown: this profile does not name its kernels"]);
  }
  return [...rows, ["File", `${timing.source} (${timing.format})`]];
}

function Measured({ timing }: { timing: TimingJson }) {
  const parts = timing.parts.map(({ key, label, us }) => ({
    label,
    value: us,
    color: COLORS[key],
    amount: duration(us),
  }));
  const split = timing.total_split.map(({ where, us }) => `${duration(us)} ${where}`).join(" and ");
  return (
    <>
      <div class="toolbar">
        <p class="lead-figure">
          <b>{duration(timing.total_us)}</b> of {timing.total_words}
          {timing.of_original && ", measured on the original model"}
          {split && <span class="muted">: {split}</span>}
        </p>
        {timing.ops.some((row) => row.op || row.engine) && (
          <span class="push">
            <Button onClick={() => showOverlay("time")}>Colour the graph by time</Button>
          </span>
        )}
      </div>
      {timing.basis === "host launch time" && (
        <Callout severity="warning">
          The GPU was not traced. These are the times that the host took to start each op, not to run it.
        </Callout>
      )}
      {timing.coverage && <Callout>{timing.coverage}</Callout>}
      <div class="summaries">
        <Section title="Where the time went">
          <Breakdown parts={parts} />
        </Section>
        <Section title="Profile">
          <Facts facts={facts(timing)} />
        </Section>
      </div>
      <TimeTables timing={timing} />
    </>
  );
}

export function TimePanel() {
  const answer = useRoute("time");
  return (
    <div class="page long-names">
      <Loaded answer={answer}>{({ timing }) => timing && <Measured timing={timing} />}</Loaded>
    </div>
  );
}
