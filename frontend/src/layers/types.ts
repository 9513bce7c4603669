// What views/engine_layers.py sends. Shares are of time where there is a profile, and else of layers.

export interface Group {
  name: string;
  count: number;
  ms: number | null;
  share: number;
}

export interface ExportSummary {
  /** The TRTEngineOp that it belongs to. */
  engine: string | null;
  source: string;
  times_source: string | null;
  iterations: number | null;
  detailed: boolean;
  layer_count: number;
  total_ms: number | null;
  reformat_share: number;
  tensor_core_share: number | null;
  types: Group[];
  precisions: Group[];
}

export interface Layer {
  name: string;
  type: string;
  precision: string | null;
  tactic: string | null;
  tensor_cores: boolean | null;
  ms: number | null;
  /** In the run's graph: the TensorFlow ops in the layer, or else the layer itself. */
  ops: string[];
  /** A ForeignNode, whose name lists only its first op and its last. */
  opaque: boolean;
}

export interface LayerExport extends ExportSummary {
  layers: Layer[];
}

export interface Side {
  layers: string[];
  precisions: string[];
  ms: number | null;
}

export interface AlignedRow {
  sources: string[];
  a: Side;
  b: Side;
}

export interface LayersComparisonData {
  a: ExportSummary[];
  b: ExportSummary[];
  rows: AlignedRow[];
}
