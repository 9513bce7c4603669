// What a table does with its rows: sort, filter, group, and write as CSV.
import { bareName, groupBy, integer } from "../format";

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

/** `names` have the names in full. Their start is the same in every row, so only a path is looked for in them. */
export function filtered<Row>(
  rows: Row[],
  columns: Field<Row>[],
  filter: string,
  names: Field<Row>[] = [],
): Row[] {
  const words = comparable(bareName(filter)).split(/\s+/).filter(Boolean);
  if (!words.length) return rows;
  const textOf = (row: Row, fields: Field<Row>[]) =>
    comparable(fields.map((field) => shownText(row, field)).join("\n"));
  return rows.filter((row) => {
    const text = textOf(row, columns);
    return words.every(
      (word) => text.includes(word) || (word.includes("/") && textOf(row, names).includes(word)),
    );
  });
}

/** The rows with a cell that is the filter's very text. */
export function exactMatches<Row>(rows: Row[], columns: Field<Row>[], filter: string): Set<Row> {
  const wanted = comparable(bareName(filter));
  const isExact = (row: Row) => columns.some((column) => comparable(shownText(row, column)) === wanted);
  return new Set(wanted ? rows.filter(isExact) : []);
}

/** The largest group comes first, unless only others have `leading` rows. */
export function grouped<Row>(
  rows: Row[],
  key: (row: Row) => string,
  leading = new Set<Row>(),
): [string, Row[]][] {
  const leads = (members: Row[]) => Number(members.some((row) => leading.has(row)));
  return [...groupBy(rows, key)].sort(([, a], [, b]) => leads(b) - leads(a) || b.length - a.length);
}

/** Each row with its depth, after its nearest ancestor among `rows`. Siblings keep their order. */
export function nested<Row>(rows: Row[], parentOf: (row: Row) => Row | undefined): Map<Row, number> {
  const children = new Map<Row | undefined, Row[]>([undefined, ...rows].map((row) => [row, []]));
  for (const row of rows) {
    let parent = parentOf(row);
    while (!children.has(parent)) parent = parentOf(parent as Row);
    children.get(parent)?.push(row);
  }
  const below = (parent: Row | undefined, depth: number): [Row, number][] =>
    (children.get(parent) ?? []).flatMap((row) => [[row, depth] as [Row, number], ...below(row, depth + 1)]);
  return new Map(below(undefined, 0));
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
