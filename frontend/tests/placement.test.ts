import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { place } from "../src/site/placement";

// Made-up files. One differs from another at its path by its date.
const files = (date: number, ...paths: string[]) =>
  paths.map((path) => ({ path, file: new File(["x"], path, { lastModified: date }) }));
const holding = (text: string, path: string) => [
  { path, file: new File([text], path.split("/").at(-1) as string, { lastModified: 1 }) },
];
const paths = (some: Iterable<{ path: string }>) => [...some].map(({ path }) => path);
const placed = async (...both: Parameters<typeof place>) => paths((await place(...both)).fresh);
const replaced = async (...both: Parameters<typeof place>) => paths((await place(...both)).replaced);

describe("placing new files", () => {
  it("keeps paths that are free", async () => {
    assert.deepEqual(await placed(files(2, "a/convert.log", "b"), files(1, "a/x.pb")), [
      "a/convert.log",
      "b",
    ]);
  });

  it("leaves out what is open already", async () => {
    assert.deepEqual(await placed(files(1, "a/x.pb", "a/y.pb"), files(1, "a/x.pb")), ["a/y.pb"]);
    assert.deepEqual(
      await placed(files(2, "a/x.pb"), [...files(1, "a/x.pb"), ...files(2, "a (2)/x.pb")]),
      [],
    );
  });

  it("tells apart two files with one name, size and date", async () => {
    const both = [holding("FP16", "m/x.pb"), holding("FP32", "m/x.pb")] as const;
    assert.deepEqual([await placed(...both), await replaced(...both)], [["m (2)/x.pb"], []]);
  });

  it("replaces a log by the same log grown longer, and by no other", async () => {
    const open = holding("first", "convert.log");
    const grown = holding("first, second", "convert.log");
    assert.deepEqual(
      [await placed(grown, open), await replaced(grown, open)],
      [["convert.log"], ["convert.log"]],
    );
    assert.deepEqual(await replaced(holding("another log", "convert.log"), open), []);
    assert.deepEqual(await replaced(open, grown), []);
  });

  it("replaces a loose file by its copy in a folder", async () => {
    const open = holding("graph", "saved_model.pb");
    assert.deepEqual(await replaced(holding("graph", "m/saved_model.pb"), open), ["saved_model.pb"]);
    assert.deepEqual(await replaced(holding("other", "m/saved_model.pb"), open), []);
  });

  it("numbers a folder whose name is taken", async () => {
    const open = files(1, "m/saved_model.pb", "m (2)/saved_model.pb");
    assert.deepEqual(await placed(files(2, "m/saved_model.pb", "m/assets/e"), open), [
      "m (3)/saved_model.pb",
      "m (3)/assets/e",
    ]);
  });

  it("keeps a graph with its assets when it moves", async () => {
    assert.deepEqual(await placed(files(2, "saved_model.pb", "assets/e"), files(1, "saved_model.pb")), [
      "added 2/saved_model.pb",
      "added 2/assets/e",
    ]);
  });

  it("keeps both of two namesakes that come together", async () => {
    const both = [...files(1, "saved_model.pb"), ...files(2, "saved_model.pb")];
    assert.deepEqual(await placed(both, []), ["saved_model.pb", "added 2/saved_model.pb"]);
  });

  it("never makes one path both a file and a folder", async () => {
    assert.deepEqual(await placed(files(1, "log/a"), files(1, "log")), ["log (2)/a"]);
    assert.deepEqual(await placed(files(1, "log"), files(1, "log/a")), ["added 2/log"]);
  });
});
