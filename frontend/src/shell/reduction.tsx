import { Bar } from "../components/bar";
import type { StepJson } from "../data/generated";
import { integer } from "../format";

const HINTS: Partial<Record<StepJson["key"], string>> = {
  before: "The original model's nodes, with calls inlined",
  segmented: "Pair the original model to count from before the conversion",
  removed: "By freezing and by Grappler, which do this even when no engine is made",
  added: "By the layout pass, constant folding and loop lowering",
  after: "The converted graph's nodes, an engine counting as one",
};

function Total({ step, most }: { step: StepJson; most: number }) {
  return (
    <span class="total" title={HINTS[step.key]}>
      <Bar parts={[{ value: step.nodes, color: "var(--edge)" }]} total={most} />
      <b>{integer(step.nodes)}</b> {step.label}
    </span>
  );
}

/** The node count from before to after, as steps that add up. */
export function Reduction({ steps }: { steps: StepJson[] }) {
  const [first, last] = [steps[0], steps[steps.length - 1]];
  const most = Math.max(first.nodes, last.nodes);
  const between = steps.slice(1, -1).filter(({ nodes }) => nodes !== 0);
  if (first.key !== "before" && !between.length) {
    return (
      <div class="reduction" title={HINTS.segmented}>
        <span class="muted">Nodes</span> <b>{integer(last.nodes)}</b>
      </div>
    );
  }
  return (
    <div class="reduction">
      <span class="muted">Nodes</span>
      <Total step={first} most={most} />
      {between.map(({ key, label, nodes }) => (
        <span key={key} class="muted" title={HINTS[key]}>
          {nodes < 0 ? "−" : "+"} {integer(Math.abs(nodes))} {label}
        </span>
      ))}
      <span class="muted">→</span>
      <Total step={last} most={most} />
    </div>
  );
}
