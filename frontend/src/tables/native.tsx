import { Button, Toggle } from "../components/buttons";
import { evidenceColumn } from "../components/evidence";
import { remembered } from "../components/memory";
import { Prose, proseText } from "../components/prose";
import { Callout, Loaded } from "../components/status";
import { type Column, fullName, Table } from "../components/table";
import { useRoute } from "../data/api";
import type { NativeOpsJson, NativeRowJson } from "../data/generated";
import { integer, plural, tally } from "../format";
import { showNodes, showOp } from "../graph/navigate";
import { measuredTimeColumn } from "../time/columns";

type Grouping = "reason" | "type" | "none";

const COLUMNS: Column<NativeRowJson>[] = [
  { title: "Op", value: (row) => row.label, added: fullName((row) => row.name), wide: true },
  { title: "Type", value: (row) => row.type },
  { title: "Reason", value: (row) => row.code, cell: (row) => <code>{row.code}</code> },
  {
    title: "Explanation",
    value: (row) => proseText(row.explanation),
    cell: (row) => <Prose text={row.explanation} />,
    wide: true,
  },
  evidenceColumn(),
];

const TYPES_NAMED = 6;

function GroupHeading({ title, rows, advice }: { title: string; rows: NativeRowJson[]; advice?: string }) {
  const types = tally(rows, (row) => row.type).map(([type, count]) => `${type} ${integer(count)}`);
  const ids = rows.map(({ id }) => id);
  return (
    <div>
      <b>{title}</b> ·{" "}
      <Button look="link" title="Show them in the graph" onClick={() => showNodes(title, ids)}>
        {plural(rows.length, "op")}
      </Button>
      {advice && (
        <>
          {" "}
          · {types.slice(0, TYPES_NAMED).join(", ")}
          {types.length > TYPES_NAMED && ", …"}
          <p class="muted">
            <Prose text={advice} />
          </p>
        </>
      )}
    </div>
  );
}

function NativeTable({ ops, reasons }: NativeOpsJson) {
  const grouping = remembered<Grouping>(["native ops by"], "reason");
  const groups = {
    reason: {
      key: (row: NativeRowJson) => row.code,
      title: (row: NativeRowJson) => reasons[row.code].title,
      heading: (code: string, rows: NativeRowJson[]) => <GroupHeading {...reasons[code]} rows={rows} />,
    },
    type: {
      key: (row: NativeRowJson) => row.type,
      heading: (type: string, rows: NativeRowJson[]) => <GroupHeading title={type} rows={rows} />,
    },
    none: undefined,
  };
  return (
    <Table
      name="native ops"
      rows={ops}
      columns={[...COLUMNS, ...measuredTimeColumn(ops)]}
      groups={groups[grouping.value]}
      onRow={(row) => showOp(row.id)}
    >
      <Toggle
        label="Grouping"
        value={grouping.value}
        options={[
          ["reason", "By reason"],
          ["type", "By type"],
          ["none", "Flat"],
        ]}
        onChange={(chosen) => (grouping.value = chosen)}
      />
    </Table>
  );
}

export function NativePanel() {
  return (
    <div class="page">
      <Loaded answer={useRoute("native")}>
        {(native) =>
          native.ops.length ? <NativeTable {...native} /> : <Callout>Every op is in an engine.</Callout>
        }
      </Loaded>
    </div>
  );
}
