import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { place } from "../src/site/placement";

// Made-up files. One differs from another at its path by its date.
const files = (date: number, ...paths: string[]) =>
  paths.map((path) => ({ path, file: new File(["x"], "x", { lastModified: date }) }));
const placed = (...both: Parameters<typeof place>) => place(...both).map(({ path }) => path);

describe("placing new files", () => {
  it("keeps paths that are free", () => {
    assert.deepEqual(placed(files(2, "a/convert.log", "b"), files(1, "a/x.pb")), ["a/convert.log", "b"]);
  });

  it("leaves out what is open already", () => {
    assert.deepEqual(placed(files(1, "a/x.pb", "a/y.pb"), files(1, "a/x.pb")), ["a/y.pb"]);
    assert.deepEqual(placed(files(2, "a/x.pb"), [...files(1, "a/x.pb"), ...files(2, "a (2)/x.pb")]), []);
  });

  it("numbers a folder whose name is taken", () => {
    const open = files(1, "m/saved_model.pb", "m (2)/saved_model.pb");
    assert.deepEqual(placed(files(2, "m/saved_model.pb", "m/assets/e"), open), [
      "m (3)/saved_model.pb",
      "m (3)/assets/e",
    ]);
  });

  it("keeps a graph with its assets when it moves", () => {
    assert.deepEqual(placed(files(2, "saved_model.pb", "assets/e"), files(1, "saved_model.pb")), [
      "added 2/saved_model.pb",
      "added 2/assets/e",
    ]);
  });

  it("keeps both of two namesakes that come together", () => {
    const both = [...files(1, "saved_model.pb"), ...files(2, "saved_model.pb")];
    assert.deepEqual(placed(both, []), ["saved_model.pb", "added 2/saved_model.pb"]);
  });

  it("never makes one path both a file and a folder", () => {
    assert.deepEqual(placed(files(1, "log/a"), files(1, "log")), ["log (2)/a"]);
    assert.deepEqual(placed(files(1, "log"), files(1, "log/a")), ["added 2/log"]);
  });
});
