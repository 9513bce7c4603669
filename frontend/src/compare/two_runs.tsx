// What moved between a base run and the one on show.
import type { ComponentChildren } from "preact";
import { Button, Toggle } from "../components/buttons";
import { evidenceColumn } from "../components/evidence";
import { remembered } from "../components/memory";
import { Callout, Loaded } from "../components/status";
import { type Column, fullName, Table } from "../components/table";
import { showRun } from "../data/address";
import { useRoute } from "../data/api";
import type {
  ComparisonJson,
  LayerMovesJson,
  MoveJson,
  RegroupingJson,
  UnmatchedJson,
} from "../data/generated";
import { integer, lastPart, plural, tally } from "../format";
import { showEngine, showNodes, showOp, showOverlay } from "../graph/navigate";
import { LayersComparison } from "../layers/comparison";
import { baseQuery } from "./base";
import { BestRuns } from "./best";

const MOVE_COLUMNS: Column<MoveJson>[] = [
  { title: "Op", value: (row) => row.label, wide: true, added: fullName((row) => row.name) },
  { title: "Type", value: (row) => row.op },
  { title: "Moved", value: (row) => (row.direction === "to_tensorrt" ? "into TensorRT" : "out of TensorRT") },
  { title: "Native because", value: (row) => row.reason },
  { ...evidenceColumn(), title: "Evidence for the reason" },
];

const LAYER_COUNTS: [title: string, key: Exclude<keyof LayerMovesJson, "layer">][] = [
  ["Into TensorRT", "to_tensorrt"],
  ["Out of TensorRT", "to_native"],
  ["Gone, native", "native_only_in_a"],
  ["Gone, from TensorRT", "tensorrt_only_in_a"],
  ["New, native", "native_only_in_b"],
  ["New, in TensorRT", "tensorrt_only_in_b"],
];

function layerColumns(rows: LayerMovesJson[]): Column<LayerMovesJson>[] {
  const used = LAYER_COUNTS.filter(([, key]) => rows.some((row) => row[key]));
  return [
    { title: "Layer", value: (row) => row.layer, wide: true },
    ...used.map(([title, key]) => ({ title, value: (row: LayerMovesJson) => row[key], numeric: true })),
  ];
}

const sideOf = ({ only_in }: UnmatchedJson) => (only_in === "b" ? "New" : "Gone");
const placementOf = ({ placement }: UnmatchedJson) => (placement === "native" ? "native" : "in TensorRT");

const UNMATCHED_COLUMNS: Column<UnmatchedJson>[] = [
  { title: "Op", value: (row) => row.label, wide: true, added: fullName((row) => row.name) },
  { title: "Type", value: (row) => row.op },
  { title: "Change", value: sideOf },
  { title: "Placement", value: placementOf },
  { title: "Made by", value: (row) => row.rule },
];

const engineNames = (names: string[]) => names.map(lastPart).join(", ") || null;

const ENGINE_COLUMNS: Column<RegroupingJson>[] = [
  { title: "Change", value: (row) => row.kind },
  { title: "Engines before", value: (row) => engineNames(row.before), wide: true },
  { title: "Engines now", value: (row) => engineNames(row.after), wide: true },
];

function moveHeading(_: string, [{ direction, reason }, ...rest]: MoveJson[]) {
  const count = plural(rest.length + 1, "op");
  return (
    <span>
      <b>{direction === "to_tensorrt" ? `${count} moved in` : `${count} moved out`}</b>{" "}
      <span class="muted">
        {direction === "to_tensorrt" ? "had been native:" : "now native:"} {reason}
      </span>
    </span>
  );
}

function unmatchedHeading(_: string, rows: UnmatchedJson[]) {
  const types = tally(rows, (row) => row.op).map(([type, count]) => `${type} ${integer(count)}`);
  return (
    <span>
      <b>
        {sideOf(rows[0])}: {plural(rows.length, "op")}, {placementOf(rows[0])}
      </b>{" "}
      <span class="muted">{types.join(", ")}</span>
    </span>
  );
}

type ListProps = { comparison: ComparisonJson; children: ComponentChildren };

function ByReason({ comparison, children }: ListProps) {
  const groups = { key: (row: MoveJson) => row.direction + row.reason, heading: moveHeading };
  return (
    <Table
      name="moved ops"
      rows={comparison.moves}
      columns={MOVE_COLUMNS}
      groups={groups}
      onRow={(row) => showOp(row.id)}
    >
      {children}
    </Table>
  );
}

function ByLayer({ comparison: { moves, unmatched, by_layer }, children }: ListProps) {
  const show = ({ layer }: LayerMovesJson) => {
    const here = [...moves, ...unmatched.filter(({ only_in }) => only_in === "b")];
    const ids = here.filter((op) => op.layer === layer).map(({ id }) => id);
    if (ids.length) showNodes(`Changed in ${layer}`, ids);
  };
  return (
    <Table name="layers" rows={by_layer} columns={layerColumns(by_layer)} onRow={show}>
      {children}
    </Table>
  );
}

function Unmatched({ comparison: { a, unmatched }, children }: ListProps) {
  const groups = { key: (row: UnmatchedJson) => row.only_in + row.placement, heading: unmatchedHeading };
  const show = ({ only_in, id }: UnmatchedJson) => {
    if (only_in === "a") showRun(a);
    showOp(id);
  };
  return (
    <Table name="ops in one run" rows={unmatched} columns={UNMATCHED_COLUMNS} groups={groups} onRow={show}>
      {children}
    </Table>
  );
}

function ByEngine({ comparison, children }: ListProps) {
  const show = ({ after }: RegroupingJson) => after.length > 0 && showEngine(after[0]);
  return (
    <Table name="engine changes" rows={comparison.engines} columns={ENGINE_COLUMNS} onRow={show}>
      {children}
    </Table>
  );
}

/** The lists that have rows. */
function Changes({ comparison }: { comparison: ComparisonJson }) {
  const chosen = remembered(["changes by"], "");
  const { moves, by_layer, unmatched, engines } = comparison;
  const lists = [
    { key: "ops", label: "By reason", rows: moves, List: ByReason },
    { key: "layers", label: "By layer", rows: by_layer, List: ByLayer },
    { key: "one", label: `In one run only (${integer(unmatched.length)})`, rows: unmatched, List: Unmatched },
    { key: "engines", label: `Engines (${integer(engines.length)})`, rows: engines, List: ByEngine },
  ].filter(({ rows }) => rows.length);
  if (!lists.length) return null;
  const { key, List } = lists.find((list) => list.key === chosen.value) ?? lists[0];
  return (
    <List comparison={comparison}>
      <Toggle
        label="Show the changes by"
        value={key}
        onChange={(next) => (chosen.value = next)}
        options={lists.map((list) => [list.key, list.label])}
      />
    </List>
  );
}

function Placement({ comparison }: { comparison: ComparisonJson }) {
  const { headline, remarks, shared_ops, by_layer, caveat } = comparison;
  if (!shared_ops && !caveat)
    return <Callout>These runs share no op name, so they seem to be different models.</Callout>;
  return (
    <>
      {caveat && <Callout>{caveat}</Callout>}
      <p class="toolbar">
        <b>{headline}</b>
        {remarks.length > 0 && <span class="muted">{remarks.join(" ")}</span>}
        {by_layer.length > 0 && (
          <Button look="link" onClick={() => showOverlay("change")}>
            Colour the graph by change →
          </Button>
        )}
      </p>
      <Changes comparison={comparison} />
    </>
  );
}

export function TwoRuns({ base, isModel }: { base: string; isModel: boolean }) {
  return (
    <Loaded answer={useRoute("comparison", baseQuery(base))}>
      {(comparison) => (
        <>
          <BestRuns verdicts={comparison.best} />
          {isModel && <Placement comparison={comparison} />}
          {comparison.engine_layers && <LayersComparison data={comparison.engine_layers} />}
        </>
      )}
    </Loaded>
  );
}
