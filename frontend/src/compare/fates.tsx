// What became of each op of the original model.
import { Loaded } from "../components/status";
import { type Column, fullName, Table } from "../components/table";
import { useRoute } from "../data/api";
import type { FateJson } from "../data/generated";
import { integer, lastPart, plural, tally } from "../format";
import { showOp } from "../graph/navigate";

const TYPES_SHOWN = 5;

function heading(title: string, rows: FateJson[]) {
  const types = tally(rows, (row) => row.op).slice(0, TYPES_SHOWN);
  return (
    <span>
      <b>
        {title}: {plural(rows.length, "op")}
      </b>{" "}
      <span class="muted">{types.map(([op, count]) => `${op} ${integer(count)}`).join(", ")}</span>
    </span>
  );
}

export function Fates() {
  return (
    <Loaded answer={useRoute("fates")}>
      {({ ops, titles }) => {
        const columns: Column<FateJson>[] = [
          { title: "Op", value: (row) => row.label, wide: true, added: fullName((row) => row.name) },
          { title: "Type", value: (row) => row.op },
          { title: "Fate", value: (row) => titles[row.fate] },
          { title: "Engine", value: (row) => row.engine && lastPart(row.engine) },
        ];
        return (
          <Table
            name="original ops"
            rows={ops}
            columns={columns}
            groups={{ key: (row) => titles[row.fate], heading }}
            onRow={(row) => row.id && showOp(row.id)}
          />
        );
      }}
    </Loaded>
  );
}
