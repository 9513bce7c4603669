// Other settings, tried on the segmenter's rules. The whole tab then shows the prediction.
import { useLayoutEffect, useRef } from "preact/hooks";
import { Share } from "../components/bar";
import { Button, Select } from "../components/buttons";
import { Badge, Callout, Loaded, Problem, Section } from "../components/status";
import { type Column, Table } from "../components/table";
import { address, askedChange, CHANGE_KEYS, only, reshape, showChange, without } from "../data/address";
import { useRoute } from "../data/api";
import { useEntry } from "../data/entries";
import type { BlockerJson, BlockersJson, ChangeKey, CountsJson, SummaryJson } from "../data/generated";
import { NEEDS_SERVER, offline, prediction } from "../data/offline";
import { percent, plural } from "../format";
import { TwoRuns } from "./two_runs";

const allOps = (counts: CountsJson) => counts.ops_in_engines + counts.ops_native;

const TEXT = { type: "text" } as const;
const NUMBER = { type: "number" } as const;

function Field(props: { name: ChangeKey; label: string; placeholder: string; min?: number }) {
  const { name, label, ...rest } = props;
  const field = useRef<HTMLInputElement>(null);
  const { problem, refuse, enter } = useEntry(reshape);
  const applied = address.value[name] ?? "";
  // Not a controlled field, which would drop what is being typed whenever an answer arrives.
  useLayoutEffect(() => {
    if (field.current) field.current.value = applied;
    refuse(undefined);
  }, [applied]);
  const isReset = !askedChange.value;
  useLayoutEffect(() => {
    if (!isReset || !field.current || field.current === document.activeElement) return;
    field.current.value = "";
    refuse(undefined);
  }, [isReset]);
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    if (input.validity.valid) enter({ [name]: input.value.trim() || undefined });
    else refuse(`Give a whole number, ${props.min} or more.`);
  };
  return (
    <div>
      <label class="field">
        <span>{label}</span>
        <input
          {...rest}
          {...(props.min === undefined ? TEXT : NUMBER)}
          aria-invalid={problem !== undefined}
          disabled={offline}
          ref={field}
          onChange={onChange}
        />
      </label>
      <Problem text={problem} />
    </div>
  );
}

function Settings({ settings }: BlockersJson) {
  const mode =
    settings.use_dynamic_shape === null
      ? ""
      : ` (${settings.use_dynamic_shape ? "dynamic shapes" : "implicit batch"})`;
  return (
    <div class="toolbar what-if">
      <Select
        label="Batch mode"
        disabled={offline}
        value={address.value.dynamic_shape?.toLowerCase() ?? ""}
        onChange={(value) => reshape({ dynamic_shape: value || undefined })}
        options={[
          ["", `As converted${mode}`],
          ["true", "Dynamic shapes"],
          ["false", "Implicit batch"],
        ]}
      />
      <Field
        name="minimum_segment_size"
        label="Minimum segment size"
        min={1}
        placeholder={String(settings.minimum_segment_size ?? "")}
      />
      <Field
        name="max_engines"
        label="Engine cap (0: none)"
        min={0}
        placeholder={String(settings.max_engines ?? "")}
      />
      <Field name="assume_supported" label="Assume supported" placeholder="Op types, with commas" />
    </div>
  );
}

function Outcome({ label, counts }: { label: string; counts: CountsJson }) {
  return (
    <span class="outcome">
      <span class="muted">{label}</span>
      <Share part={counts.ops_in_engines} whole={allOps(counts)} />
      {plural(counts.engine_count, "engine")}
    </span>
  );
}

function Blockers({ counts, blockers }: BlockersJson) {
  const columns: Column<BlockerJson>[] = [
    { title: "Op type", value: (row) => row.op },
    { title: "Reason", value: (row) => row.reason, wide: true },
    { title: "Refused", value: (row) => row.refused_ops, numeric: true },
    {
      title: "Ops gained",
      value: (row) => row.gained_ops,
      numeric: true,
      hint: "With the ops dropped around them",
    },
    {
      title: "Coverage then",
      numeric: true,
      value: (row) => (counts.ops_in_engines + row.gained_ops) / allOps(counts),
      text: (row) => percent(counts.ops_in_engines + row.gained_ops, allOps(counts)),
    },
    { title: "Engines then", value: (row) => row.engine_count, numeric: true },
  ];
  const onRow = offline ? undefined : (row: BlockerJson) => showChange({ assume_supported: row.op });
  return (
    <Section
      title={
        <>
          What fixing each op type would gain <Badge tone="predicted">Predicted</Badge>
        </>
      }
    >
      <Table
        name="blockers"
        rows={blockers}
        columns={columns}
        onRow={onRow}
        predictedWith="the row's op type taken as supported"
      />
    </Section>
  );
}

export function WhatIfPanel({ summary }: { summary: SummaryJson }) {
  const exported = prediction?.run === summary.name && only(CHANGE_KEYS, prediction);
  return (
    <div class="page">
      {offline && <Callout>Other settings cannot be tried in a report. {NEEDS_SERVER}</Callout>}
      <Loaded answer={useRoute("blockers", without(CHANGE_KEYS))}>
        {(real) => (
          <>
            <Settings {...real} />
            <div class="toolbar">
              <Outcome label="As converted" counts={real.counts} />
              {summary.predicted && summary.counts && <Outcome label="Predicted" counts={summary.counts} />}
              {summary.predicted && <Button onClick={() => showChange({})}>Reset</Button>}
              {!summary.predicted && exported && (
                <Button onClick={() => showChange(exported)}>Show this report's prediction</Button>
              )}
            </div>
            {summary.predicted ? (
              <TwoRuns base={summary.name} isModel />
            ) : (
              real.blockers.length > 0 && <Blockers {...real} />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
