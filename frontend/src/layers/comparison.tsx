import { Callout, Section } from "../components/status";
import { type Column, Table } from "../components/table";
import type { AlignedRowJson, ExportSummaryJson, LayersComparisonJson } from "../data/generated";
import { duration } from "../format";
import { timeColumn } from "../time/columns";
import { ExportFacts, exportName, Groups, headline, microseconds } from "./summary";

type SideName = "a" | "b";

const hasTimes = (summaries: ExportSummaryJson[]) => summaries.some((summary) => summary.total_ms);

function change(a: number, b: number): string {
  const ratio = Math.max(a, b) / Math.min(a, b);
  return ratio < 1.005 ? "as fast" : `${ratio.toFixed(2)} × ${b < a ? "faster" : "slower"}`;
}

function sideColumns(side: SideName, timed: boolean): Column<AlignedRowJson>[] {
  const name = side.toUpperCase();
  const layers: Column<AlignedRowJson> = {
    title: `${name}: layers`,
    value: (row) => [row[side].layers.length || "none", ...row[side].precisions].join(" · "),
  };
  return timed ? [layers, timeColumn(`${name}: time`, (row) => microseconds(row[side].ms))] : [layers];
}

function changeColumns(): Column<AlignedRowJson>[] {
  const saved = ({ a, b }: AlignedRowJson) => 1000 * ((a.ms ?? 0) - (b.ms ?? 0));
  return [
    {
      ...timeColumn("B saves", saved),
      cell: (row) => duration(saved(row)).replace("-", "−"),
    },
    {
      title: "B is",
      numeric: true,
      value: ({ a, b }) => (a.ms && b.ms ? Number((a.ms / b.ms).toFixed(3)) : null),
      cell: ({ a, b }) => (a.ms && b.ms ? change(a.ms, b.ms) : "–"),
    },
  ];
}

function Side({ title, summaries }: { title: string; summaries: ExportSummaryJson[] }) {
  return (
    <Section title={title}>
      {summaries.map((summary) => (
        <p key={`${summary.source} ${exportName(summary)}`} class="lead-figure">
          <b>{headline(summary)}</b> <span class="muted">{summary.engine && exportName(summary)}</span>
        </p>
      ))}
      {summaries.length === 1 && (
        <>
          <Groups groups={summaries[0].detailed ? summaries[0].precisions : summaries[0].types} />
          <ExportFacts summary={summaries[0]} />
        </>
      )}
    </Section>
  );
}

/** Two runs' engine layers side by side, aligned by the source ops in their names. */
export function LayersComparison({ data }: { data: LayersComparisonJson }) {
  const [a, b] = [hasTimes(data.a), hasTimes(data.b)];
  const formatNote = [...data.a, ...data.b].find((summary) => summary.from_plan)?.notes[0];
  const columns: Column<AlignedRowJson>[] = [
    { title: "Source ops", wide: true, value: (row) => row.sources.join(" + ") },
    ...sideColumns("a", a),
    ...sideColumns("b", b),
    ...(data.speedup ? changeColumns() : []),
  ];
  return (
    <>
      {formatNote && <Callout>{formatNote}</Callout>}
      {(a || b) && data.no_speedup_reason && <Callout>{data.no_speedup_reason}</Callout>}
      <div class="summaries">
        <Side title="A: the other run" summaries={data.a} />
        <Side
          title={data.speedup ? `B: this run, ${change(data.speedup, 1)}` : "B: this run"}
          summaries={data.b}
        />
      </div>
      <div class="long-names">
        <Table name="aligned layers" rows={data.rows} columns={columns} />
      </div>
    </>
  );
}
