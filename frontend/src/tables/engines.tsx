import { Badge, Callout, Loaded } from "../components/status";
import { type Column, fullName, Table } from "../components/table";
import { useRoute } from "../data/api";
import type { EngineRowJson } from "../data/generated";
import { flops, lastPart } from "../format";
import { showEngine } from "../graph/navigate";
import { measuredTimeColumn } from "../time/columns";

function EngineName(row: EngineRowJson) {
  return (
    <span title={row.name}>
      {lastPart(row.name)} {row.marks.length > 0 && <Badge tone="error">{row.marks.join(", ")}</Badge>}
    </span>
  );
}

const COLUMNS: Column<EngineRowJson>[] = [
  {
    title: "Engine",
    value: (row) => [lastPart(row.name), ...row.marks].join(", "),
    added: fullName((row) => row.name),
    cell: (row) => <EngineName {...row} />,
  },
  { title: "Precision", value: (row) => row.precision, hint: "What was asked for, not what each layer uses" },
  { title: "Batch mode", value: (row) => row.batch_mode },
  { title: "Layers", value: (row) => row.layers, wide: true },
  { title: "Op types", value: (row) => row.op_types, wide: true },
  { title: "Ops", value: (row) => row.ops, numeric: true },
  { title: "Nodes", value: (row) => row.nodes, numeric: true, hint: "With constants and other plumbing" },
  {
    title: "FLOPs",
    value: (row) => row.flops,
    numeric: true,
    text: (row) => (row.flops ? flops(row.flops) : "–"),
  },
];

export function EnginesPanel() {
  return (
    <div class="page">
      <Loaded answer={useRoute("engines")}>
        {({ engines }) =>
          engines.length ? (
            <Table
              name="engines"
              rows={engines}
              columns={[...COLUMNS, ...measuredTimeColumn(engines, "not attributed")]}
              onRow={(row) => showEngine(row.name)}
            />
          ) : (
            <Callout>This model has no engine. The Findings panel says why.</Callout>
          )
        }
      </Loaded>
    </div>
  );
}
