import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { currentRun } from "../data/runs";
import { integer } from "../format";
import { save } from "../save";
import { Button } from "./buttons";
import { Icon } from "./icon";
import { csv, type Field, filtered, grouped, type Order, sorted } from "./rows";
import "./table.css";

export interface Column<Row> extends Field<Row> {
  /** What is shown, in place of the value. */
  cell?: (row: Row) => ComponentChildren;
  numeric?: boolean;
  /** Takes up the spare width, and cuts long text short. */
  wide?: boolean;
  hint?: string;
}

interface TableProps<Row> {
  /** Names the rows, in the filter's placeholder and the CSV's file name: "engines". */
  name: string;
  rows: Row[];
  columns: Column<Row>[];
  onRow?: (row: Row) => void;
  isCurrent?: (row: Row) => boolean;
  /** Gathers rows under headings that fold, largest group first. */
  groups?: { key: (row: Row) => string; heading: (key: string, rows: Row[]) => ComponentChildren };
  /** Controls to put beside the filter. */
  children?: ComponentChildren;
}

const PAGE = 200;
const GROUP_PAGE = 8;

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

function Cell<Row>({ row, column }: { row: Row; column: Column<Row> }) {
  const value = column.value(row);
  const text = typeof value === "number" ? integer(value) : (value ?? "–");
  return (
    <td class={cellClass(column)} title={column.wide ? text : undefined}>
      {column.cell ? column.cell(row) : text}
    </td>
  );
}

function Rows<Row>({ rows, columns, onRow, isCurrent, page }: TableProps<Row> & { page: number }) {
  const [limit, setLimit] = useState(page);
  return (
    <>
      {rows.slice(0, limit).map((row, index) => (
        <tr
          key={index}
          class={onRow && "leads"}
          aria-current={isCurrent?.(row) || undefined}
          tabIndex={onRow && 0}
          onClick={() => onRow?.(row)}
          onKeyDown={(event) => event.key === "Enter" && event.target === event.currentTarget && onRow?.(row)}
        >
          {columns.map((column) => (
            <Cell key={column.title} row={row} column={column} />
          ))}
        </tr>
      ))}
      {rows.length > limit && (
        <tr>
          <td colSpan={columns.length}>
            <Button look="link" onClick={() => setLimit(limit + PAGE)}>
              Show {integer(Math.min(PAGE, rows.length - limit))} more of {integer(rows.length)}
            </Button>
          </td>
        </tr>
      )}
    </>
  );
}

function Group<Row>({ heading, ...table }: TableProps<Row> & { heading: ComponentChildren }) {
  const [folded, setFolded] = useState(false);
  return (
    <tbody>
      <tr class="group">
        <td colSpan={table.columns.length}>
          <div>
            <Button
              look="bare"
              icon={folded ? "right" : "down"}
              title={folded ? "Show these rows" : "Hide these rows"}
              onClick={() => setFolded(!folded)}
            />
            {heading}
          </div>
        </td>
      </tr>
      {!folded && <Rows {...table} page={GROUP_PAGE} />}
    </tbody>
  );
}

/** A table that sorts, filters and saves as CSV. */
export function Table<Row>(props: TableProps<Row>) {
  const { name, columns, groups, children } = props;
  const [filter, setFilter] = useState("");
  const [order, setOrder] = useState<Order>(null);
  const rows = sorted(filtered(props.rows, columns, filter), columns, order);
  const download = () =>
    save(`${currentRun.value?.name}-${name}.csv`, new Blob([csv(rows, columns)], { type: "text/csv" }));
  return (
    <div class="table">
      <div class="toolbar">
        <input
          type="search"
          placeholder={`Filter ${name}`}
          aria-label={`Filter ${name}`}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        {children}
        <span class="muted push">
          {filter && `${integer(rows.length)} of `}
          {integer(props.rows.length)} {props.rows.length === 1 ? "row" : "rows"}
        </span>
        <Button icon="download" title="Save these rows as CSV" onClick={download}>
          CSV
        </Button>
      </div>
      <table aria-label={name}>
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading key={column.title} column={column} order={order} onOrder={setOrder} />
            ))}
          </tr>
        </thead>
        {groups ? (
          grouped(rows, groups.key).map(([key, members]) => (
            <Group key={key} {...props} rows={members} heading={groups.heading(key, members)} />
          ))
        ) : (
          <tbody>
            <Rows {...props} rows={rows} page={PAGE} />
          </tbody>
        )}
      </table>
      {filter && !rows.length && <p class="muted">No row matches the filter.</p>}
    </div>
  );
}
