// The run's signature and the files paired with it, each of which can be changed.
import { Select } from "../components/buttons";
import { Section } from "../components/status";
import { go, reshape, runOptions } from "../data/address";
import type { Role, SummaryJson } from "../data/generated";
import { NEEDS_SERVER, offline } from "../data/offline";
import { listing } from "../data/runs";

const ROLES: Record<Role, string> = {
  original: "Original",
  log: "Log",
  profile: "Profile",
  engine_layers: "Layers",
};
// No source has this name.
const AUTOMATIC = "\0";

function Pairing({ role, label, summary }: { role: string; label: string; summary: SummaryJson }) {
  const paired = summary.pairings.filter((pairing) => pairing.role === role).map(({ source }) => source);
  const sources = listing.value?.sources[role] ?? [];
  if (!paired.length && !sources.length && role !== "original" && role !== "log") return null;
  const chosen = runOptions.value[role];
  const found = paired.join(", ") || "none found";
  const folder = summary.name.slice(0, summary.name.lastIndexOf("/") + 1);
  const beside = paired.map((source) => (source.startsWith(folder) ? source.slice(folder.length) : source));
  return (
    <Select
      label={label}
      value={chosen ?? AUTOMATIC}
      options={[
        [AUTOMATIC, chosen === undefined ? beside.join(", ") || found : "Pair automatically"],
        ["", "none"],
        ...sources.map((source): [string, string] => [source, source]),
      ]}
      title={offline ? `${found}\n${NEEDS_SERVER}` : found}
      disabled={offline}
      onChange={(source) => go({ [role]: source === AUTOMATIC ? undefined : source })}
    />
  );
}

function signatureOptions(summary: SummaryJson): [string, string][] {
  const keys = summary.signatures.map((key): [string, string] => [key, key]);
  // Unless one is chosen, a TF1 model is shown with all of its signatures.
  if (summary.signature === null) return [[AUTOMATIC, "all"], ...keys];
  return runOptions.value.signature === undefined ? keys : [[AUTOMATIC, "Choose automatically"], ...keys];
}

export function Sources({ summary }: { summary: SummaryJson }) {
  return (
    <div class="sources">
      <Section title="This run">
        {summary.signatures.length > 1 && (
          <Select
            label="Signature"
            value={summary.signature ?? AUTOMATIC}
            options={signatureOptions(summary)}
            title={offline ? NEEDS_SERVER : undefined}
            disabled={offline}
            onChange={(key) => reshape({ signature: key === AUTOMATIC ? undefined : key, shapes: undefined })}
          />
        )}
        {Object.entries(ROLES).map(([role, label]) => (
          <Pairing key={role} role={role} label={label} summary={summary} />
        ))}
      </Section>
    </div>
  );
}
