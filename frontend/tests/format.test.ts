import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { duration, flops, groupBy, integer, percent, plural, tally } from "../src/format";

describe("formatting", () => {
  it("groups thousands", () => {
    const written = [0, 999, 999.5, 1234567, -123, -123456, -0.2].map(integer);
    assert.deepEqual(written, ["0", "999", "1,000", "1,234,567", "-123", "-123,456", "0"]);
  });

  it("makes all counts but one plural", () => {
    const written = [0, 1, 1030].map((count) => plural(count, "op"));
    assert.deepEqual(written, ["0 ops", "1 op", "1,030 ops"]);
  });

  it("keeps 0% for none and 100% for all", () => {
    assert.equal(percent(0, 832), "0%");
    assert.equal(percent(0, 0), "0%");
    assert.equal(percent(1, 832), "<1%");
    assert.equal(percent(831, 832), ">99%");
    assert.equal(percent(832, 832), "100%");
  });

  it("writes a share as the command does", () => {
    const written = [7, 10, 114, 116, 125, 375, 990, 993].map((part) => percent(part, 1000));
    assert.deepEqual(written, ["<1%", "1%", "11%", "12%", "12%", "38%", "99%", ">99%"]);
  });

  it("takes a half the same way, however it was added up", () => {
    const written = [0.625, 0.6250000000000001, 0.6249999999999999].map((share) => percent(share, 1));
    assert.deepEqual([...written, percent(5, 8)], ["62%", "62%", "62%", "62%"]);
    assert.equal(duration(112.5), "113 µs");
  });

  it("gives a time three digits, in the largest unit that fits", () => {
    const written = [0, 0.1234, 999, 1000, 12345, -2500, 2.5e6, 3.6e9].map(duration);
    assert.deepEqual(written, [
      "0 µs",
      "0.12 µs",
      "999 µs",
      "1.00 ms",
      "12.3 ms",
      "-2.50 ms",
      "2.50 s",
      "3600 s",
    ]);
  });

  it("scales work", () => {
    assert.deepEqual([12, 7.716e9, 2e15].map(flops), ["12 FLOP", "7.72 GFLOP", "2000 TFLOP"]);
  });

  it("moves to the next unit when rounding reaches it", () => {
    assert.equal(duration(999.7), "1.00 ms");
    assert.equal(flops(999_900_000), "1 GFLOP");
  });

  it("groups in the order of first sight, and tallies the commonest first", () => {
    const names = ["b1", "a1", "c1", "a2"];
    const letter = (name: string) => name[0];
    assert.deepEqual([...groupBy(names, letter).values()], [["b1"], ["a1", "a2"], ["c1"]]);
    assert.deepEqual(tally(names, letter).flat(), ["a", 2, "b", 1, "c", 1]);
  });
});
