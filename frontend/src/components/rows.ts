// What a table does with its rows: sort, filter, group, and write as CSV.
import { groupBy } from "../format";

type Value = string | number | null;

export interface Field<Row> {
  title: string;
  /** What is sorted, filtered and saved as CSV. */
  value: (row: Row) => Value;
}

export type Order = { title: string; descending: boolean } | null;

export function sorted<Row>(rows: Row[], columns: Field<Row>[], order: Order): Row[] {
  const column = columns.find(({ title }) => title === order?.title);
  if (!column) return rows;
  const collator = new Intl.Collator("en", { numeric: true });
  const sign = order?.descending ? -1 : 1;
  return rows.toSorted((first, second) => {
    const [a, b] = [column.value(first), column.value(second)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return sign * (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b)));
  });
}

export function filtered<Row>(rows: Row[], columns: Field<Row>[], filter: string): Row[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return rows;
  return rows.filter((row) => {
    const text = columns.map((column) => String(column.value(row) ?? "").toLowerCase()).join("\n");
    return words.every((word) => text.includes(word));
  });
}

export function grouped<Row>(rows: Row[], key: (row: Row) => string): [string, Row[]][] {
  return [...groupBy(rows, key)].sort((a, b) => b[1].length - a[1].length);
}

function csvCell(value: Value): string {
  if (typeof value !== "string") return String(value ?? "");
  // A spreadsheet runs a cell that starts like a formula, quoted or not.
  const inert = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

export function csv<Row>(rows: Row[], columns: Field<Row>[]): string {
  const titles = columns.map((column) => column.title);
  const values = rows.map((row) => columns.map((column) => column.value(row)));
  return [titles, ...values].map((line) => `${line.map(csvCell).join(",")}\r\n`).join("");
}
