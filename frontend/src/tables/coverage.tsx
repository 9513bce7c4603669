// The share in TensorRT by ops and by work, for the model and for each name scope.
import { Share } from "../components/bar";
import { ShapeForm } from "../components/shape_form";
import { Callout, Loaded } from "../components/status";
import { type Column, Table } from "../components/table";
import { useRoute } from "../data/api";
import type { ScopeRowJson, WorkJson } from "../data/generated";
import { flops, percent, plural } from "../format";
import { showScope } from "../graph/navigate";
import { measuredTimeColumn } from "../time/columns";

function shareColumn(
  title: string,
  parts: (row: ScopeRowJson) => [part: number, whole: number],
): Column<ScopeRowJson> {
  return {
    title,
    numeric: true,
    value: (row) => (parts(row)[1] ? parts(row)[0] / parts(row)[1] : null),
    text: (row) => (parts(row)[1] ? percent(...parts(row)) : "–"),
    cell: (row) => (parts(row)[1] ? <Share part={parts(row)[0]} whole={parts(row)[1]} /> : "–"),
  };
}

const COLUMNS: Column<ScopeRowJson>[] = [
  { title: "Scope", wide: true, value: (row) => row.label },
  { title: "Ops", numeric: true, value: (row) => row.ops },
  shareColumn("Ops in TensorRT", (row) => [row.ops_in_engines, row.ops]),
  {
    title: "FLOPs",
    numeric: true,
    value: (row) => (row.unknown_ops ? null : row.flops),
    text: (row) => (row.unknown_ops ? "unknown" : row.flops ? flops(row.flops) : "–"),
  },
  shareColumn("FLOPs in TensorRT", (row) => [row.flops_in_engines, row.unknown_ops ? 0 : row.flops]),
];

/** The route lists each scope before those inside it. */
function parents(scopes: ScopeRowJson[]): (row: ScopeRowJson) => ScopeRowJson | undefined {
  const lastAt: ScopeRowJson[] = [];
  const found = new Map<ScopeRowJson, ScopeRowJson | undefined>();
  for (const scope of scopes) {
    found.set(scope, lastAt[scope.depth - 1]);
    lastAt[scope.depth] = scope;
  }
  return (row) => found.get(row);
}

function WorkLine(work: WorkJson) {
  if (work.unknown_ops) {
    return (
      <Callout severity="warning">
        The work of {plural(work.unknown_ops, "op")} depends on{" "}
        {work.open_loops.length
          ? `the steps of ${work.open_loops.join(", ")}, which the graph does not tell.`
          : "dimensions that are not known."}
        {work.inputs.some((input) => !input.complete) && " Give the input's shape to count it."}
      </Callout>
    );
  }
  if (!work.flops) return <p>This model shows no convolution, matrix product or einsum to count.</p>;
  return (
    <p>
      <b>{percent(work.flops_in_engines, work.flops)}</b> of an estimated {flops(work.flops)} {work.basis} is
      in TensorRT.{" "}
      <span class="muted">
        Convolutions, matrix products and einsums count, in a loop once for each step.
      </span>
    </p>
  );
}

export function CoveragePanel() {
  const work = useRoute("work");
  const scopes = useRoute("scopes");
  return (
    <div class="page">
      <Loaded answer={work}>
        {(data) => (
          <>
            <WorkLine {...data} />
            <ShapeForm inputs={data.inputs} />
            <Loaded answer={scopes}>
              {({ scopes }) => (
                <Table
                  name="scopes"
                  rows={scopes}
                  parentOf={parents(scopes)}
                  columns={[...COLUMNS, ...measuredTimeColumn(scopes)]}
                  onRow={(row) => showScope(row.id, row.first_op)}
                />
              )}
            </Loaded>
          </>
        )}
      </Loaded>
    </div>
  );
}
