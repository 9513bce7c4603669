// Shares of a whole, for the Time and Engine layers panels.
import { Bar, Swatch } from "../components/bar";
import type { Column } from "../components/table";
import { duration, percent } from "../format";
import "./breakdown.css";

export interface Part {
  label: string;
  value: number;
  color: string;
  /** Shown before the share: a time, a count or both. */
  amount: string;
}

/** One bar, and a line for each of its parts. */
export function Breakdown({ parts }: { parts: Part[] }) {
  const whole = parts.reduce((sum, part) => sum + part.value, 0);
  return (
    <div class="breakdown">
      <Bar parts={parts} />
      <ul>
        {parts.map(({ label, value, color, amount }) => (
          <li key={label}>
            <span>
              <Swatch color={color} />
              {label}
            </span>
            <span class="muted">{amount}</span>
            <span>{percent(value, whole)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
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
        <Bar parts={[{ value: time, color: "var(--heat)" }]} total={slowest} />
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

function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}
