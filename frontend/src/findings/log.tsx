// What a log tells when no model is beside it.
import { Callout, Loaded, Section } from "../components/status";
import { type Column, Table } from "../components/table";
import { useRoute } from "../data/api";
import type { LoggedEngineJson, QuoteJson, RefusedJson, RuntimeEventJson } from "../data/generated";

const EVENT_COLUMNS: Column<RuntimeEventJson>[] = [
  { title: "Event", value: (row) => row.kind },
  { title: "Engine", value: (row) => row.engine },
  { title: "Detail", value: (row) => row.detail, wide: true },
];

const REFUSED_COLUMNS: Column<RefusedJson>[] = [
  { title: "Type", value: (row) => row.op },
  { title: "Ops", value: (row) => row.count, numeric: true },
  { title: "Name", value: (row) => row.name, wide: true },
  { title: "Reason", value: (row) => row.reason },
  { title: "The converter's message", value: (row) => row.message, wide: true },
];

const SEGMENT_COLUMNS: Column<LoggedEngineJson>[] = [
  { title: "Engine", value: (row) => row.name },
  { title: "Nodes", value: (row) => row.nodes, numeric: true },
  { title: "Failure", value: (row) => row.failure, wide: true },
];

interface PartProps<Row> {
  title: string;
  rows: Row[];
  columns: Column<Row>[];
}

/** A table of log lines, without the columns that are empty in every row. */
function Part<Row extends { quote: QuoteJson }>({ title, rows, columns }: PartProps<Row>) {
  if (!rows.length) return null;
  const filled = columns.filter(({ value }) => rows.some((row) => value(row) !== null));
  const line: Column<Row> = { title: "Line", value: (row) => row.quote.line, numeric: true };
  return (
    <Section title={title}>
      <Table name={title.toLowerCase()} rows={rows} columns={[...filled, line]} />
    </Section>
  );
}

export function LogPanel() {
  return (
    <div class="page">
      <Callout>
        Put the converted model beside this log to see its graph, its coverage and every op's reason.
      </Callout>
      <Loaded answer={useRoute("log")}>
        {(log) => (
          <>
            <Part title="Run-time events" rows={log.runtime} columns={EVENT_COLUMNS} />
            <Part title="Refused ops" rows={log.refused} columns={REFUSED_COLUMNS} />
            <Part title="Segments" rows={log.engines} columns={SEGMENT_COLUMNS} />
          </>
        )}
      </Loaded>
    </div>
  );
}
