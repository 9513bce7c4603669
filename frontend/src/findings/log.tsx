// What a log tells when no model is beside it.
import { Callout, Loaded, Section } from "../components/status";
import { type Column, Table } from "../components/table";
import { useRoute } from "../data/api";
import type { Quote } from "../data/types";

type Row = { quote: Quote } & Record<string, unknown>;

const field = (title: string, key: string, style: Partial<Column<Row>> = {}): Column<Row> => ({
  title,
  value: (row) => row[key] as string | number | null,
  ...style,
});

const LINE: Column<Row> = { title: "Line", value: (row) => row.quote.line, numeric: true };
const WIDE = { wide: true };
const NUMERIC = { numeric: true };

const PARTS: [key: string, title: string, columns: Column<Row>[]][] = [
  [
    "runtime",
    "Run-time events",
    [field("Event", "kind"), field("Engine", "engine"), field("Detail", "detail", WIDE)],
  ],
  [
    "refused",
    "Refused ops",
    [
      field("Type", "op"),
      field("Ops", "count", NUMERIC),
      field("Name", "name", WIDE),
      field("Reason", "reason"),
      field("The converter's message", "message", WIDE),
    ],
  ],
  [
    "engines",
    "Segments",
    [field("Engine", "name"), field("Nodes", "nodes", NUMERIC), field("Failure", "failure", WIDE)],
  ],
];

export function LogPanel() {
  return (
    <div class="page">
      <Callout>
        Put the converted model beside this log to see its graph, its coverage and every op's reason.
      </Callout>
      <Loaded answer={useRoute<Record<string, Row[]>>("log")}>
        {(log) =>
          PARTS.filter(([key]) => log[key].length > 0).map(([key, title, columns]) => (
            <Section key={key} title={title}>
              <Table
                name={title.toLowerCase()}
                rows={log[key]}
                columns={[
                  ...columns.filter(({ value }) => log[key].some((row) => value(row) !== null)),
                  LINE,
                ]}
              />
            </Section>
          ))
        }
      </Loaded>
    </div>
  );
}
