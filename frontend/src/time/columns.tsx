// Table columns for times.
import { Bar, HEAT } from "../components/bar";
import type { Column } from "../components/table";
import { about, duration, percent } from "../format";

function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}

/** A time, and its share of `total` with a bar that is scaled to the slowest row. */
export function timeColumns<Row>(
  rows: Row[],
  us: (row: Row) => number | null,
  total: number,
  missing = "–",
): Column<Row>[] {
  const slowest = rows.reduce((most, row) => Math.max(most, us(row) ?? 0), 0);
  const share = (row: Row) => {
    const time = us(row);
    if (time === null) return "";
    return (
      <span class="share">
        <Bar parts={[{ value: time, color: HEAT }]} total={slowest} />
        <span>{percent(time, total)}</span>
      </span>
    );
  };
  return [
    timeColumn("Time", us, missing),
    {
      title: "Share",
      numeric: true,
      value: (row) => (us(row) === null || !total ? null : rounded((us(row) ?? 0) / total, 5)),
      text: (row) => (us(row) === null ? "" : percent(us(row) ?? 0, total)),
      cell: share,
    },
  ];
}

export function timeColumn<Row>(title: string, us: (row: Row) => number | null, missing = "–"): Column<Row> {
  const text = (row: Row) => (us(row) === null ? missing : duration(us(row) ?? 0));
  return {
    title,
    numeric: true,
    hint: "In a CSV file, times are in microseconds.",
    value: (row) => (us(row) === null ? null : rounded(us(row) ?? 0, 3)),
    text,
    cell: (row) => (us(row) === null ? <span class="muted">{missing}</span> : text(row)),
  };
}

export function tensorCoreColumn<Row>(uses: (row: Row) => boolean | null): Column<Row> {
  return {
    title: "Tensor Cores",
    hint: "As far as the kernel's or the tactic's name tells.",
    value: (row) => (uses(row) === null ? null : uses(row) ? "yes" : "no"),
  };
}

interface Timed {
  time_us: number | null;
  time_is_estimate?: boolean;
}

const HINT = "In the whole profile; µs in the CSV";

/** A column of measured time, if any row has some. */
export function measuredTimeColumn<Row extends Timed>(rows: Row[], missing = "–"): Column<Row>[] {
  if (rows.every((row) => row.time_us === null)) return [];
  const text = ({ time_us, time_is_estimate }: Row) => {
    if (time_us === null) return missing;
    return time_is_estimate ? about(duration(time_us)) : duration(time_us);
  };
  const value = ({ time_us }: Row) => time_us && rounded(time_us, 3);
  const column: Column<Row> = { title: "Time", hint: HINT, numeric: true, value, text };
  if (rows.some((row) => row.time_is_estimate)) {
    column.hint = `${HINT}. ≈ has an estimated part of an engine's time.`;
    column.added = { title: "Time is estimated", value: (row) => (row.time_is_estimate ? "yes" : "no") };
  }
  return [column];
}
