import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { ask } from "../data/api";
import { currentRun } from "../data/runs";
import { integer } from "../format";
import { save } from "../save";
import { Button } from "./buttons";
import { Icon } from "./icon";
import { type MemoryKey, remembered, useRememberedScroll } from "./memory";
import {
  csv,
  exactMatches,
  type Field,
  filtered,
  grouped,
  nested,
  type Order,
  shownText,
  sorted,
} from "./rows";
import "./table.css";

export interface Column<Row> extends Field<Row> {
  /** What is shown, in place of the text. */
  cell?: (row: Row) => ComponentChildren;
  /** A column that the CSV adds for this one. */
  added?: Field<Row>;
  numeric?: boolean;
  /** Takes up the spare width, and cuts long text short. */
  wide?: boolean;
  hint?: string;
}

/** The CSV's extra column, for the `added` of a column that shortens a name. */
export function fullName<Row>(value: (row: Row) => string): Field<Row> {
  return { title: "Full name", value };
}

interface Groups<Row> {
  key: (row: Row) => string;
  heading: (key: string, rows: Row[]) => ComponentChildren;
  /** The words that name a row's group, if no column has them. The filter finds them too. */
  title?: (row: Row) => string;
}

interface TableProps<Row> {
  /** Names the rows, in the filter's placeholder and the CSV's file name: "engines". */
  name: string;
  rows: Row[];
  columns: Column<Row>[];
  onRow?: (row: Row) => void;
  isCurrent?: (row: Row) => boolean;
  /** Gathers rows under headings that fold, largest group first. */
  groups?: Groups<Row>;
  /** Keeps each row indented under its parent, however the rows are sorted. */
  parentOf?: (row: Row) => Row | undefined;
  /** The rows are not those of the run on show, so no what-if applies to them. */
  ofLogdir?: boolean;
  /** What the rows assume, if they are a prediction even when the run on show is not. */
  predictedWith?: string;
  /** What the rows were read from, if the reader should be warned of it. The CSV gets it as a column. */
  source?: string;
  /** Controls to put beside the filter. */
  children?: ComponentChildren;
}

const PAGE = 200;
const GROUP_PAGE = 8;
const INDENT = 14;

function cellClass<Row>(column: Column<Row>): string | undefined {
  return column.numeric ? "numeric" : column.wide ? "wide" : undefined;
}

function Heading<Row>(props: { column: Column<Row>; order: Order; onOrder: (order: Order) => void }) {
  const { column, order, onOrder } = props;
  const current = order?.title === column.title ? order : null;
  const descending = current ? !current.descending : Boolean(column.numeric);
  const direction = current?.descending ? "descending" : "ascending";
  return (
    <th scope="col" class={cellClass(column)} aria-sort={current ? direction : undefined} title={column.hint}>
      <button type="button" onClick={() => onOrder({ title: column.title, descending })}>
        {column.title}
        {current && <Icon name={current.descending ? "down" : "up"} />}
      </button>
    </th>
  );
}

function Cell<Row>({ row, column, depth }: { row: Row; column: Column<Row>; depth?: number }) {
  const text = shownText(row, column);
  return (
    <td
      class={cellClass(column)}
      style={depth ? { textIndent: `${INDENT * depth}px` } : undefined}
      title={column.wide ? shownText(row, column.added ?? column) : undefined}
    >
      {column.cell ? column.cell(row) : text}
    </td>
  );
}

/** `place` is where the state of these rows is remembered. */
type RowsProps<Row> = TableProps<Row> & { place: MemoryKey; depths?: Map<Row, number> };

function Rows<Row>({
  rows,
  columns,
  onRow,
  isCurrent,
  place,
  page,
  depths,
}: RowsProps<Row> & { page: number }) {
  const limit = remembered([...place, "limit"], page);
  // A row with the focus shows its cut cells in full.
  const takesFocus = onRow || columns.some((column) => column.wide);
  return (
    <>
      {rows.slice(0, limit.value).map((row, index) => (
        <tr
          key={index}
          class={onRow && "leads"}
          aria-current={isCurrent?.(row) || undefined}
          tabIndex={takesFocus ? 0 : undefined}
          onClick={() => onRow?.(row)}
          onKeyDown={(event) => event.key === "Enter" && event.target === event.currentTarget && onRow?.(row)}
        >
          {columns.map((column, at) => (
            <Cell key={column.title} row={row} column={column} depth={at ? 0 : depths?.get(row)} />
          ))}
        </tr>
      ))}
      {rows.length > limit.value && (
        <tr>
          <td colSpan={columns.length}>
            <Button look="link" onClick={() => (limit.value += PAGE)}>
              Show {integer(Math.min(PAGE, rows.length - limit.value))} more of {integer(rows.length)}
            </Button>
          </td>
        </tr>
      )}
    </>
  );
}

function Group<Row>({ heading, ...table }: RowsProps<Row> & { heading: ComponentChildren }) {
  const folded = remembered([...table.place, "folded"], false);
  return (
    <tbody>
      <tr class="group">
        <td colSpan={table.columns.length}>
          <div>
            <Button
              look="bare"
              icon={folded.value ? "right" : "down"}
              title={folded.value ? "Show these rows" : "Hide these rows"}
              onClick={() => (folded.value = !folded.value)}
            />
            {heading}
          </div>
        </td>
      </tr>
      {!folded.value && <Rows {...table} page={GROUP_PAGE} />}
    </tbody>
  );
}

/** The fields that the filter searches: those whose text is on the screen. */
function searchable<Row>({ columns, groups }: TableProps<Row>): Field<Row>[] {
  const worded = columns.filter(({ numeric, cell, text }) => text || !(numeric && cell));
  return groups?.title ? [...worded, { title: "Group", value: groups.title }] : worded;
}

/** The rows that pass the filter, in the order of showing. Unless they are sorted, exact matches come first. */
function arranged<Row>(table: TableProps<Row>, filter: string, order: Order) {
  const { columns, groups, parentOf } = table;
  const [shown, names] = [searchable(table), columns.flatMap((column) => column.added ?? [])];
  const found = filtered(table.rows, shown, filter, names);
  const exact = exactMatches(order ? [] : found, [...shown, ...names], filter);
  const inOrder = sorted([...new Set([...exact, ...found])], columns, order);
  const depths = parentOf && nested(inOrder, parentOf);
  const rows = depths ? [...depths.keys()] : inOrder;
  return { rows, depths, byGroup: groups && grouped(rows, groups.key, exact) };
}

/** Saves rows as CSV. A prediction is marked in a column, since a comment line would break parsers. */
async function saveCsv<Row>(
  { name, columns, ofLogdir, predictedWith, source }: TableProps<Row>,
  rows: Row[],
) {
  const run = ofLogdir ? null : await ask("summary");
  const change = predictedWith ?? run?.change_label;
  const fields = [...columns, ...columns.flatMap((column) => column.added ?? [])];
  if (change) fields.push({ title: "Predicted with", value: () => change });
  if (source) fields.push({ title: "Read from", value: () => source });
  const words = [run?.title, change && "predicted", name].filter(Boolean);
  save(`${words.join("-")}.csv`, new Blob([csv(rows, fields)], { type: "text/csv" }));
}

/** A table that sorts, filters and saves as CSV. All runs share its order, and each has its own filter. */
export function Table<Row>(props: TableProps<Row>) {
  const { name, columns, groups, children } = props;
  // Two tables can share a name, so the key also has their first columns.
  const table = [name, ...columns.slice(0, 2).map((column) => column.title)];
  const place = [...table, props.ofLogdir ? undefined : currentRun.value?.name];
  const order = remembered<Order>([...table, "order"], null);
  const wrapped = remembered([...table, "wrapped"], false);
  const filter = remembered([...place, "filter"], "");
  const root = useRef<HTMLDivElement>(null);
  useRememberedScroll(root);
  const { rows, depths, byGroup } = arranged(props, filter.value, order.value);
  const download = () => saveCsv(props, byGroup?.flatMap(([, members]) => members) ?? rows);
  return (
    <div class={wrapped.value ? "table wrapped" : "table"} ref={root}>
      <div class="toolbar">
        <input
          type="search"
          placeholder={`Filter ${name}`}
          aria-label={`Filter ${name}`}
          value={filter.value}
          onInput={(event) => (filter.value = event.currentTarget.value)}
        />
        {children}
        <span class="muted push">
          {filter.value && `${integer(rows.length)} of `}
          {integer(props.rows.length)} {props.rows.length === 1 ? "row" : "rows"}
        </span>
        {columns.some((column) => column.wide) && (
          <Button onClick={() => (wrapped.value = !wrapped.value)}>
            {wrapped.value ? "Unwrap text" : "Wrap text"}
          </Button>
        )}
        <Button icon="download" title="Save these rows as CSV" onClick={download}>
          CSV
        </Button>
      </div>
      <table aria-label={name}>
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading
                key={column.title}
                column={column}
                order={order.value}
                onOrder={(chosen) => (order.value = chosen)}
              />
            ))}
          </tr>
        </thead>
        {groups && byGroup ? (
          byGroup.map(([key, members]) => (
            <Group
              key={key}
              {...props}
              rows={members}
              heading={groups.heading(key, members)}
              place={[...place, key]}
            />
          ))
        ) : (
          <tbody>
            <Rows {...props} rows={rows} page={PAGE} place={place} depths={depths} />
          </tbody>
        )}
      </table>
      {filter.value && !rows.length && <p class="muted">No row matches the filter.</p>}
    </div>
  );
}
