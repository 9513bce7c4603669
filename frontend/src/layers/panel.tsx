import { useState } from "preact/hooks";
import { Button, Select } from "../components/buttons";
import { Badge, Callout, Loaded, Section } from "../components/status";
import { type Column, fullName, Table } from "../components/table";
import { addressKey, go } from "../data/address";
import { ask, useRoute } from "../data/api";
import type { LayerExportJson, LayerJson, LayersJson } from "../data/generated";
import { currentRun } from "../data/runs";
import { lastPart, plural } from "../format";
import { dotFile } from "../graph/dot";
import { showEngine, showNodes, showOp, showOverlay } from "../graph/navigate";
import { save } from "../save";
import { tensorCoreColumn, timeColumns } from "../time/columns";
import { ExportFacts, exportName, Groups, headline, microseconds } from "./summary";

type Row = LayerJson & { position: number };

const askedExport = addressKey("export");

/** The scopes that all of `names` begin with, which would fill a narrow column. */
function commonScope(names: string[]): string {
  let scope = names[0]?.slice(0, names[0].lastIndexOf("/") + 1) ?? "";
  while (!names.every((name) => name.startsWith(scope))) scope = scope.replace(/[^/]*\/$/, "");
  return scope;
}

/** TF-TRT's layer names are long and only repeat their ops' names, so the ops stand in for them. */
function opsColumn(rows: Row[]): Column<Row> {
  const scope = commonScope(rows.flatMap((row) => row.ops));
  const withoutOps = ({ name, reformat }: Pick<Row, "name" | "reformat">) =>
    reformat?.ops.length
      ? `${reformat.side} ${reformat.ops.map((op) => op.slice(scope.length)).join(" + ")}`
      : name;
  const cell = ({ ops, opaque, ...row }: Row) =>
    ops.length ? (
      <ul>
        {ops.map((op) => (
          <li key={op} class="cut">
            {op.slice(scope.length)}
          </li>
        ))}
        {opaque && <li class="muted">and ops between these</li>}
      </ul>
    ) : (
      <span class="muted">{withoutOps(row)}</span>
    );
  const value = (row: Row) => row.ops.map((op) => op.slice(scope.length)).join("\n") || withoutOps(row);
  return {
    title: "TensorFlow ops in the layer",
    wide: true,
    value,
    cell,
    added: fullName((row) => row.name),
  };
}

function columnsOf({ engine, detailed, total_ms }: LayerExportJson, rows: Row[]): Column<Row>[] {
  const columns: Column<Row>[] = [
    { title: "#", numeric: true, hint: "The order in which the layers run.", value: (row) => row.position },
    engine ? opsColumn(rows) : { title: "Layer", wide: true, value: (row) => row.name },
    {
      title: "Type",
      value: (row) => row.type,
      cell: (row) => (row.type === "Reformat" ? <Badge tone="error">{row.type}</Badge> : row.type),
    },
  ];
  if (total_ms !== null) columns.push(...timeColumns(rows, (row) => microseconds(row.ms), 1000 * total_ms));
  if (detailed) {
    columns.push(
      { title: "Precision", hint: "That of the tensors that it reads.", value: (row) => row.precision },
      tensorCoreColumn((row) => row.tensor_cores),
      { title: "Tactic", wide: true, value: (row) => row.tactic },
    );
  }
  return columns;
}

function leadTo(layer: LayerJson, engine: string | null): void {
  const [name, ops] =
    engine && layer.reformat ? [layer.reformat.layer, layer.reformat.ops] : [layer.name, layer.ops];
  if (ops.length > 1) showNodes(`Ops in the layer ${name}`, ops);
  else if (ops.length) showOp(ops[0]);
  else if (engine) showEngine(engine);
}

function Layers({ shown }: { shown: LayerExportJson }) {
  const rows = shown.layers.map((layer, index) => ({ ...layer, position: index + 1 }));
  const measure = shown.total_ms ? "Time" : "Layers";
  return (
    <>
      {shown.from_plan && (
        <Callout>
          {shown.notes.join(" ")} For times, export the layers on a GPU
          {shown.engine ? (
            <>
              : <code>tftrt-board extract</code> prints the command.
            </>
          ) : (
            <>
              , with <code>trtexec --exportProfile</code>.
            </>
          )}
        </Callout>
      )}
      {!shown.detailed && !shown.from_plan && (
        <Callout>
          This export has only the layers' names, so a type is shown only where a name gives it away.{" "}
          {shown.engine ? (
            "TF-TRT builds its engines that way; a TensorFlow profile shows their use of Tensor Cores."
          ) : (
            <>
              For precisions and tactics, build the engine with <code>--profilingVerbosity=detailed</code>.
            </>
          )}
        </Callout>
      )}
      <div class="summaries">
        <Section title={`${measure} by type`}>
          <Groups groups={shown.types} />
        </Section>
        {shown.detailed && (
          <Section title={`${measure} by precision`}>
            <Groups groups={shown.precisions} />
          </Section>
        )}
        <Section title="Engine">
          <ExportFacts summary={shown} />
        </Section>
      </div>
      <Table
        name="layers"
        rows={rows}
        source={shown.from_plan ? "the serialized engine, an undocumented format" : undefined}
        columns={columnsOf(shown, rows)}
        onRow={(row) => leadTo(row, shown.engine)}
      />
    </>
  );
}

function basis({ from_plan, total_ms }: LayerExportJson): string {
  if (from_plan) return "read from the serialized engine";
  return total_ms === null
    ? "with no times: trtexec --exportProfile adds them"
    : "as the sum of their averages";
}

function SaveDot({ shown, index }: { shown: LayerExportJson; index: number }) {
  const [error, setError] = useState<string>();
  const run = currentRun.value?.title;
  const name = [run, lastPart(shown.engine ?? ""), "layers"].filter(Boolean).join(".");
  const saveLayers = () =>
    ask("layers_dot")
      .then(({ dots }) => save(`${name}.dot`, dotFile(dots[index])))
      .then(
        () => setError(undefined),
        (failure) => setError(failure.message),
      );
  return (
    <>
      {error && <Badge tone="error">{error}</Badge>}
      <Button icon="download" title="Save these layers for Graphviz or Netron" onClick={saveLayers}>
        DOT
      </Button>
    </>
  );
}

function Exports({ exports }: { exports: LayerExportJson[] }) {
  const shown = exports[Number(askedExport.value)] ?? exports[0];
  const options = exports.map((each, index): [string, string] => [String(index), exportName(each)]);
  const { engine } = shown;
  return (
    <>
      <div class="toolbar">
        {exports.length > 1 && (
          <Select
            label="Engine"
            value={String(exports.indexOf(shown))}
            options={options}
            onChange={(index) => go({ export: index })}
          />
        )}
        <p class="lead-figure">
          <b>{headline(shown)}</b> <span class="muted">{basis(shown)}</span>
        </p>
        <span class="push">
          {engine ? (
            <Button onClick={() => showEngine(engine)}>Show {lastPart(engine)}</Button>
          ) : (
            shown.total_ms !== null && (
              <Button onClick={() => showOverlay("time")}>Colour the graph by time</Button>
            )
          )}
        </span>
        <SaveDot shown={shown} index={exports.indexOf(shown)} />
      </div>
      <Layers key={exports.indexOf(shown)} shown={shown} />
    </>
  );
}

function Unread({ exports, unread }: LayersJson) {
  if (!unread.length) {
    return exports.length ? null : (
      <Callout>
        No layers could be read from this serialized engine, whose format is undocumented. On a GPU,{" "}
        <code>trtexec --loadEngine=FILE --exportLayerInfo=layers.json</code> exports them.
      </Callout>
    );
  }
  return (
    <Callout>
      The layers of {unread.length === 1 ? unread[0] : plural(unread.length, "built engine")} could not be
      read: a serialized engine's format is undocumented. <code>tftrt-board extract</code> prints the command
      that exports them on a GPU.
    </Callout>
  );
}

export function LayersPanel() {
  const answer = useRoute("layers");
  return (
    <div class="page long-names">
      <Loaded answer={answer}>
        {(data) => (
          <>
            <Unread {...data} />
            {data.exports.length > 0 && <Exports exports={data.exports} />}
          </>
        )}
      </Loaded>
    </div>
  );
}
