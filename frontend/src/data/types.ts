// The routes' JSON. docs/routes.md describes each field.
import type { Params } from "./address";

export type Placement = "tensorrt" | "native" | "mixed";
export type ViewName = "segments" | "layers";
export type RunKind = "model" | "engine" | "log" | "profile" | "failed";

export interface Counts {
  engine_count: number;
  ops_in_engines: number;
  ops_native: number;
  nodes_in_engines: number;
  nodes_after: number;
  unknown_engines: number;
}

export interface RunEntry {
  name: string;
  kind: RunKind;
  counts: Counts | null;
  revision: string;
}

export interface Listing {
  runs: RunEntry[];
  first: string | null;
  notices: { path: string; message: string; is_problem: boolean }[];
  pending: boolean;
  sources: Record<string, string[]>;
  logdirs: string[];
}

/** Consecutive ops with one placement: how many, and their engine. */
export type StripPiece = [ops: number, engine: string | null];

export interface ReductionStep {
  key: string;
  label: string;
  nodes: number;
}

export interface Summary {
  name: string;
  kind: RunKind;
  has_graph: boolean;
  headline: string;
  facts: string[];
  counts: Counts | null;
  reduction: ReductionStep[];
  strip: StripPiece[];
  signature: string | null;
  signatures: string[];
  pairings: { role: string; source: string }[];
  settings: Record<string, string>;
  measurements: { label: string; first_ms: number; median_ms: number; calls: number }[];
  has_timing: boolean;
  has_engine_layers: boolean;
  has_layer_times: boolean;
  preview: boolean;
  predicted: boolean;
  note: string | null;
  /** What to know before relying on a prediction. */
  notes: string[];
  error: string | null;
}

/** The ids of the whole graph, and of the box around constants that nothing reads. */
export const ROOT = "root";
export const UNUSED = "unused";

export interface Box {
  id: string;
  kind: "op" | "input" | "output" | "engine" | "native" | "scope" | "section";
  placement: Placement;
  label: string;
  detail: string;
  name: string;
  ops: number;
  ops_in_engines: number;
  engines: number;
  children: number;
  /** Its nodes are `Contents.nodes[start:end]`. */
  start: number;
  end: number;
}

/** An end that is not among the level's boxes is a box outside it. */
export interface Edge {
  from: string;
  to: string;
  kind: "data" | "control" | "loop";
  crossing: boolean;
}

export interface Level {
  boxes: Box[];
  edges: Edge[];
  open_at_first: string[];
}

export interface Contents {
  nodes: [id: string, engine: string | null, isOp: boolean][];
  open_all: string[];
  open_all_is_partial: boolean;
}

export interface Hit {
  id: string;
  name: string;
  label: string;
  type: string;
  placement: Placement;
}

export interface SearchResult {
  total: number;
  hits: Hit[];
}

export interface Quote {
  path: string;
  line: number;
  text: string;
}

export interface Reason {
  code: string;
  title: string;
  evidence: string;
  explanation: string;
  advice: string;
  converter_message: string | null;
  quote: Quote | null;
}

export interface Finding {
  code: string;
  severity: "error" | "warning" | "info";
  title: string;
  message: string;
  remedy: string;
  evidence: string;
  snippet: string | null;
  ops: string[];
  engines: string[];
  quotes: Quote[];
  change: Params | null;
}

export interface Findings {
  findings: Finding[];
  /** What happened at run time, by engine. */
  marks: Record<string, string[]>;
}

export interface Work {
  flops: number;
  flops_in_engines: number;
  unknown_ops: number;
  basis: string;
  inputs: { id: string; name: string; spec: string; given: string | null; complete: boolean }[];
}

export interface Category {
  key: string;
  label: string;
  /** A CSS colour; by default the palette's next. */
  color?: string;
}

/** A colouring of the graph: each op or whole engine has a category's key, or else a magnitude. */
export interface Overlay {
  categories?: Category[];
  unit?: "us" | "flops";
  ops: Record<string, string | number>;
  engines?: Record<string, string | number>;
  note?: string;
}

export interface Link {
  id: string;
  label: string;
  name: string;
  spec: string;
}

export interface Details {
  title: string;
  name: string;
  placement: Placement;
  facts: [label: string, value: string][];
  note?: string;
  engine?: string | null;
  reason?: Reason | null;
  inputs?: Link[];
  outputs?: Link[];
  reasons?: [title: string, ops: number][];
  layers?: [layer: string, ops: number][];
  op_types?: [type: string, ops: number][];
  attrs?: [name: string, value: string][];
}
