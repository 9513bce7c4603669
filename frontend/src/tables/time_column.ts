import type { Column } from "../components/table";
import { duration } from "../format";

/** A column of measured time, if any row has some. */
export function timeColumn<Row extends { time_us: number | null }>(
  rows: Row[],
  missing = "–",
): Column<Row>[] {
  if (rows.every((row) => row.time_us === null)) return [];
  const cell = ({ time_us }: Row) => (time_us === null ? missing : duration(time_us));
  return [
    {
      title: "Time",
      hint: "In the whole profile; µs in the CSV",
      numeric: true,
      value: (row) => row.time_us,
      cell,
    },
  ];
}
