// What views/timing.py sends. Times are microseconds, summed over the whole profile.

export interface TimedOp {
  name: string;
  type: string;
  place: "engine" | "segment" | "native";
  op: string | null;
  engine: string | null;
  us: number;
  on_cpu: boolean;
}

export interface TimedEngine {
  name: string;
  in_graph: boolean;
  /** Null when no kernel carries the engine's name. */
  us: number | null;
  segment_us: number;
  tensor_core_us: number | null;
  fallbacks: number;
  builds: number;
}

export interface TimedType {
  type: string;
  count: number;
  us: number;
}

export interface TimedKernel {
  name: string;
  us: number;
  tensor_cores: boolean | null;
}

export interface Timing {
  source: string;
  format: string;
  basis: "GPU time" | "CPU time" | "host launch time";
  of_original: boolean;
  total_us: number;
  calls: number | null;
  per_call_us: number | null;
  parts: { key: string; label: string; us: number }[];
  gpus: { name: string; span_us: number; idle_us: number }[];
  tensor_core_share: number | null;
  coverage: string | null;
  engines: TimedEngine[];
  op_count: number;
  ops: TimedOp[];
  types: TimedType[];
  kernels: TimedKernel[];
}
