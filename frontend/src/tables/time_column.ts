import type { Column } from "../components/table";
import { about, duration } from "../format";

interface Timed {
  time_us: number | null;
  time_is_estimate?: boolean;
}

const HINT = "In the whole profile; µs in the CSV";

/** A column of measured time, if any row has some. */
export function timeColumn<Row extends Timed>(rows: Row[], missing = "–"): Column<Row>[] {
  if (rows.every((row) => row.time_us === null)) return [];
  const text = ({ time_us, time_is_estimate }: Row) => {
    if (time_us === null) return missing;
    return time_is_estimate ? about(duration(time_us)) : duration(time_us);
  };
  const value = ({ time_us }: Row) => time_us && Number(time_us.toFixed(3));
  const column: Column<Row> = { title: "Time", hint: HINT, numeric: true, value, text };
  if (rows.some((row) => row.time_is_estimate)) {
    column.hint = `${HINT}. ≈ has an estimated part of an engine's time.`;
    column.added = { title: "Time is estimated", value: (row) => (row.time_is_estimate ? "yes" : "no") };
  }
  return [column];
}
