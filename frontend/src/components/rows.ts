// What a table does with its rows: sort, filter, group, and write as CSV.
import { groupBy, integer } from "../format";

type Value = string | number | null;

export interface Field<Row> {
  title: string;
  /** What is sorted and saved as CSV: the words that are shown, or a bare number. */
  value: (row: Row) => Value;
  /** How a number is worded. */
  text?: (row: Row) => string;
}

export function shownText<Row>(row: Row, field: Field<Row>): string {
  if (field.text) return field.text(row);
  const value = field.value(row);
  return typeof value === "number" ? integer(value) : (value ?? "–");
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

/** Text in lower case and without thousands separators, so that 1030 finds 1,030. */
function comparable(text: string): string {
  return text.toLowerCase().replace(/(\d),(?=\d{3})/g, "$1");
}

export function filtered<Row>(rows: Row[], columns: Field<Row>[], filter: string): Row[] {
  const words = comparable(filter).split(/\s+/).filter(Boolean);
  if (!words.length) return rows;
  return rows.filter((row) => {
    const text = comparable(columns.map((column) => shownText(row, column)).join("\n"));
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
