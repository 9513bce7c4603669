import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { effect } from "@preact/signals";
import {
  address,
  followLinks,
  go,
  link,
  reshape,
  runOptions,
  showChange,
  showRun,
} from "../src/data/address";
import { readHash, writeHash } from "../src/data/hash";
import { window } from "./made_up_browser";

const ODD_VALUES = [
  "",
  "bert/fp16",
  "a b+c",
  "a&p.tftrt.run=b",
  "#50%?=",
  "%2F",
  '["engine:TRTEngineOp_000_003"]',
  "<b>'x'</b>",
  "line\r\nbreak\t",
  "模型 é 🙂",
];

describe("the hash", () => {
  it("spells keys as released links do", () => {
    const hash = "#tftrt&p.tftrt.run=bert%2Ffp16&p.tftrt.panel=engines";
    assert.equal(writeHash("", { run: "bert/fp16", panel: "engines" }), hash);
    assert.deepEqual(readHash(hash), { run: "bert/fp16", panel: "engines" });
  });

  for (const value of ODD_VALUES) {
    it(`carries ${JSON.stringify(value)} through a URL`, () => {
      const url = new URL(writeHash("", { run: value, view: "layers" }), window.location);
      assert.deepEqual(readHash(url.hash), { run: value, view: "layers" });
    });
  }

  it("keeps an odd key inside its own part", () => {
    const pasted = "#tftrt&p.tftrt.a%26b%3Dc=1";
    assert.equal(writeHash(pasted, readHash(pasted)), pasted);
  });

  it("reads only its own keys", () => {
    const hash = "#scalars&run=theirs&p.other.run=x&p.tftrt2.run=y&&p.tftrt.view=layers";
    assert.deepEqual(readHash(hash), { view: "layers" });
  });

  it("replaces its own keys, and leaves the others as they were written", () => {
    const hash = "#scalars&p.tftrt.run=old&regexInput=a%7Cb+c&p.tftrt.view=layers&p.other.run=x";
    assert.equal(
      writeHash(hash, { run: "new" }),
      "#scalars&regexInput=a%7Cb+c&p.other.run=x&p.tftrt.run=new",
    );
  });

  it("reads a link that was cut short", () => {
    assert.deepEqual(readHash("#tftrt&p.tftrt.run=bert%2"), { run: "bert%2" });
    assert.deepEqual(readHash("#tftrt&p.tftrt.run"), { run: "" });
    assert.deepEqual(readHash(""), {});
  });
});

describe("the address", () => {
  followLinks();

  function paste(hash: string) {
    window.location.href = `http://localhost:6006/board/?darkMode=true${hash}`;
    window.dispatchEvent(new Event("hashchange"));
  }

  const busy = { run: "a", panel: "graph", log: "a.log", max_engines: "5", open: "[]", selected: "x" };

  it("follows a pasted link, and writes changes back", () => {
    paste("#tftrt&p.tftrt.run=a&p.tftrt.view=layers");
    go({ view: undefined, original: "" });
    assert.deepEqual(address.value, { run: "a", original: "" });
    assert.equal(link(), "http://localhost:6006/board/?darkMode=true#tftrt&p.tftrt.run=a&p.tftrt.original=");
    assert.equal(window.location.href, link());
  });

  it("outlasts a visit to another tab", () => {
    paste("#tftrt&p.tftrt.run=a");
    paste("#scalars");
    assert.deepEqual(address.value, { run: "a" });
  });

  it("keeps only the panel for another run", () => {
    paste(writeHash("", busy));
    go({ log: undefined });
    showRun("b");
    assert.deepEqual(address.value, { run: "b", panel: "graph" });
  });

  it("keeps each run's choices while another is on show", () => {
    paste(writeHash("", busy));
    showRun("b");
    go({ original: "" });
    showRun("a");
    assert.deepEqual(address.value, {
      run: "a",
      panel: "graph",
      log: "a.log",
      chosen: '{"b":{"original":""}}',
    });
  });

  it("makes one step of one action, and none of a selection", async () => {
    paste(writeHash("", busy));
    await Promise.resolve();
    const before = window.history.steps;
    go({ selected: "y", open: undefined });
    assert.equal(window.history.steps, before);
    showChange({ dynamic_shape: "true" });
    go({ panel: "engines" });
    assert.equal(window.history.steps, before + 1);
  });

  it("goes back to the tab's first address, which has no keys", () => {
    paste("#tftrt&p.tftrt.run=a");
    paste("#tftrt");
    assert.deepEqual(address.value, {});
  });

  it("closes the picture when the graph changes", () => {
    paste(writeHash("", busy));
    reshape({ log: "b.log" });
    assert.deepEqual(address.value, { run: "a", panel: "graph", log: "b.log", max_engines: "5" });
  });

  it("replaces one what-if with the next", () => {
    paste(writeHash("", busy));
    showChange({ dynamic_shape: "true" });
    assert.deepEqual(address.value, { run: "a", panel: "graph", log: "a.log", dynamic_shape: "true" });
  });

  it("announces the run's options only when they change", () => {
    paste(writeHash("", busy));
    const announced: unknown[] = [];
    const stop = effect(() => void announced.push(runOptions.value));
    go({ selected: "y", panel: "engines" });
    go({ max_engines: undefined });
    stop();
    assert.deepEqual(announced, [{ log: "a.log", max_engines: "5" }, { log: "a.log" }]);
  });
});
