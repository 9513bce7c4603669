// What moved between a base run and the one on show.
import { Button, Toggle } from "../components/buttons";
import { evidenceColumn } from "../components/evidence";
import { remembered } from "../components/memory";
import { Callout, Loaded } from "../components/status";
import { type Column, fullName, Table } from "../components/table";
import { useRoute } from "../data/api";
import type { ComparisonJson, LayerMovesJson, MoveJson, RegroupingJson } from "../data/generated";
import { integer, lastPart, plural } from "../format";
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

const LAYER_COLUMNS: Column<LayerMovesJson>[] = [
  { title: "Layer", value: (row) => row.layer, wide: true },
  { title: "Into TensorRT", value: (row) => row.to_tensorrt, numeric: true },
  { title: "Out of TensorRT", value: (row) => row.to_native, numeric: true },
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

function Moves({ comparison }: { comparison: ComparisonJson }) {
  const chosen = remembered<"ops" | "layers" | "engines">(["moves by"], "ops");
  const by = chosen.value;
  const { moves, by_layer, engines } = comparison;
  const toggle = (
    <Toggle
      label="Show the changes by"
      value={by}
      onChange={(next) => (chosen.value = next)}
      options={[
        ["ops", "By reason"],
        ["layers", "By layer"],
        ["engines", `Engines (${integer(engines.length)})`],
      ]}
    />
  );
  if (by === "layers") {
    const show = ({ layer }: LayerMovesJson) =>
      showNodes(
        `Moved in ${layer}`,
        moves.filter((move) => move.layer === layer).map((move) => move.id),
      );
    return (
      <Table key={by} name="layers" rows={by_layer} columns={LAYER_COLUMNS} onRow={show}>
        {toggle}
      </Table>
    );
  }
  if (by === "engines") {
    const show = ({ after }: RegroupingJson) => after.length > 0 && showEngine(after[0]);
    return (
      <Table key={by} name="engine changes" rows={engines} columns={ENGINE_COLUMNS} onRow={show}>
        {toggle}
      </Table>
    );
  }
  const groups = { key: (row: MoveJson) => row.direction + row.reason, heading: moveHeading };
  return (
    <Table
      key={by}
      name="moved ops"
      rows={moves}
      columns={MOVE_COLUMNS}
      groups={groups}
      onRow={(row) => showOp(row.id)}
    >
      {toggle}
    </Table>
  );
}

function Placement({ comparison }: { comparison: ComparisonJson }) {
  const { to_tensorrt, to_native, only_in_a, only_in_b, shared_ops, moves, engines } = comparison;
  if (!shared_ops && !comparison.caveat)
    return <Callout>These runs share no op name, so they seem to be different models.</Callout>;
  const unmatched = only_in_a.length + only_in_b.length;
  return (
    <>
      {comparison.caveat && <Callout>{comparison.caveat}</Callout>}
      <p class="toolbar">
        <b>
          {plural(to_tensorrt.length, "op")} moved into TensorRT, and {integer(to_native.length)} out of it.
        </b>
        {unmatched > 0 && <span class="muted">Only one of the runs has {plural(unmatched, "more op")}.</span>}
        {moves.length > 0 && (
          <Button look="link" onClick={() => showOverlay("change")}>
            Colour the graph by change →
          </Button>
        )}
      </p>
      {moves.length + engines.length > 0 && <Moves comparison={comparison} />}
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
