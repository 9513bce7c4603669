import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { csv, type Field, filtered, grouped, sorted } from "../src/components/rows";

// Made-up rows.
const ROWS = [
  { name: "layer_10", type: "Einsum", time: 9 },
  { name: "layer_2", type: "Add", time: null },
  { name: "Pool (max)", type: "MaxPool", time: 100 },
  { name: "embed", type: "Add", time: 0 },
];
type Row = (typeof ROWS)[number];
const COLUMNS: Field<Row>[] = [
  { title: "Name", value: (row) => row.name },
  { title: "Type", value: (row) => row.type },
  { title: "Time", value: (row) => row.time },
];

const names = (rows: Row[]) => rows.map((row) => row.name);

describe("sorting a table", () => {
  const by = (title: string, descending = false) => sorted(ROWS, COLUMNS, { title, descending });

  it("reads numbers in names, and ignores case", () => {
    assert.deepEqual(names(by("Name")), ["embed", "layer_2", "layer_10", "Pool (max)"]);
    assert.deepEqual(names(by("Name", true)), ["Pool (max)", "layer_10", "layer_2", "embed"]);
  });

  it("puts unknown values last, both ways", () => {
    const times = (rows: Row[]) => rows.map((row) => row.time);
    assert.deepEqual(times(by("Time")), [0, 9, 100, null]);
    assert.deepEqual(times(by("Time", true)), [100, 9, 0, null]);
  });

  it("keeps the order of ties, both ways", () => {
    assert.deepEqual(names(by("Type")).slice(0, 2), ["layer_2", "embed"]);
    assert.deepEqual(names(by("Type", true)).slice(2), ["layer_2", "embed"]);
  });

  it("keeps the given order when no column is chosen, or the chosen one is gone", () => {
    by("Name");
    const given = ["layer_10", "layer_2", "Pool (max)", "embed"];
    assert.deepEqual(names(sorted(ROWS, COLUMNS, null)), given);
    assert.deepEqual(names(by("FLOPs")), given);
  });
});

describe("filtering a table", () => {
  const matching = (filter: string) => names(filtered(ROWS, COLUMNS, filter));

  it("needs every word, in any column and case", () => {
    assert.deepEqual(matching("add"), ["layer_2", "embed"]);
    assert.deepEqual(matching("  ADD\tlayer "), ["layer_2"]);
    assert.deepEqual(matching("100"), ["Pool (max)"]);
    assert.deepEqual(matching(" "), names(ROWS));
  });

  it("matches a number as it is worded", () => {
    const count: Field<number> = { title: "Ops", value: (row) => row };
    assert.deepEqual(filtered([1030, 7], [count], "1,030 1030"), [1030]);
    const time = { ...count, text: () => "1.03 ms" };
    assert.deepEqual(filtered([1030], [time], "1030"), []);
    assert.deepEqual(filtered([1030], [time], "ms"), [1030]);
  });

  it("takes the words literally", () => {
    assert.deepEqual(matching("(max"), ["Pool (max)"]);
    assert.deepEqual(matching(".*"), []);
  });

  it("matches neither across cells nor an unknown value", () => {
    assert.deepEqual(matching("embedadd"), []);
    assert.deepEqual(matching("null"), []);
  });
});

describe("grouping a table", () => {
  it("puts the largest group first", () => {
    const groups = grouped(ROWS, (row) => row.type).map(([key, rows]) => `${key}: ${names(rows)}`);
    assert.deepEqual(groups, ["Add: layer_2,embed", "Einsum: layer_10", "MaxPool: Pool (max)"]);
  });
});

describe("a table as CSV", () => {
  const cell = (value: string | number) =>
    csv([value], [{ title: "A", value: (row) => row }]).slice('"A"\r\n'.length, -2);

  it("has a line of titles, bare numbers, and nothing for an unknown value", () => {
    const expected = '"Name","Type","Time"\r\n"layer_10","Einsum",9\r\n"layer_2","Add",\r\n';
    assert.equal(csv(ROWS.slice(0, 2), COLUMNS), expected);
    assert.deepEqual([0, -1234.5].map(cell), ["0", "-1234.5"]);
  });

  it("keeps quotes, commas and line ends inside their cell", () => {
    assert.equal(cell('a "b",\n"c"'), '"a ""b"",\n""c"""');
  });

  for (const formula of ["=1+1", "+1", "-1+A2", "@SUM(A1)", "  =1", "\n=1", "\tx", "\rx"]) {
    it(`keeps ${JSON.stringify(formula)} as text in a spreadsheet`, () => {
      assert.equal(cell(formula), `"'${formula}"`);
    });
  }

  it("keeps a title as text too, since a run's name can be one", () => {
    assert.equal(csv([], [{ title: "=run", value: () => null }]), `"'=run"\r\n`);
  });

  it("leaves signs alone inside a text", () => {
    assert.equal(cell("a=b-c"), '"a=b-c"');
  });
});
