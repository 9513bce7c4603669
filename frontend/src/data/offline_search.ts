// Search in an exported report, by the rules of views/graph/search.py.
import { bareName } from "../format";
import type { HitJson, SearchJson } from "./generated";

function matcher(text: string): (name: string) => boolean {
  const contains = (name: string) => name.toLowerCase().includes(text.toLowerCase());
  try {
    const pattern = new RegExp(text, "i");
    return (name) => contains(name) || pattern.test(name);
  } catch {
    return contains;
  }
}

function inexactness({ type, label, name }: HitJson, text: string): number {
  const names = [type, label, name].map((each) => `/${each}/`);
  const tests = (fold: (each: string) => string) => [
    names.some((each) => fold(each).endsWith(fold(`/${text}/`))),
    names.some((each) => fold(each).includes(fold(`/${text}/`))),
  ];
  return [...tests(String), ...tests((each) => each.toLowerCase()), true].indexOf(true);
}

export function searchAmong(everything: HitJson[], entry: string): SearchJson {
  const text = bareName(entry);
  const matches = matcher(text);
  const having = (...keys: ("name" | "type" | "label" | "title" | "subtitle")[]) =>
    everything.filter((hit) => keys.some((key) => hit[key] && matches(hit[key])));
  const named = having("name", "type", "label", "title");
  const ranked = (named.length ? named : having("subtitle")).map((hit) => ({
    hit,
    rank: inexactness(hit, text),
  }));
  const hits = ranked.sort((one, other) => one.rank - other.rank).map(({ hit }) => hit);
  return { total: hits.length, hits };
}
