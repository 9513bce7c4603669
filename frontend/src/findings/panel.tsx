import { useState } from "preact/hooks";
import { Button, CopyButton } from "../components/buttons";
import { Evidence, Quoted, Snippet } from "../components/evidence";
import { Icon } from "../components/icon";
import { Prose } from "../components/prose";
import { Callout, Loaded, Section } from "../components/status";
import { useRoute } from "../data/api";
import type { FindingJson, QuoteJson, SummaryJson } from "../data/generated";
import { plural } from "../format";
import { showNodes } from "../graph/navigate";
import { Plan } from "./plan";
import { PredictionLink } from "./prediction_link";
import "./findings.css";

function Actions({
  finding: { title, ops, engines, change, change_label },
  summary,
}: {
  finding: FindingJson;
  summary: SummaryJson;
}) {
  const nodes = [
    ops.length && plural(ops.length, "op"),
    engines.length && plural(engines.length, "engine"),
  ].filter(Boolean);
  if (!summary.has_graph || (!nodes.length && !change)) return null;
  return (
    <div class="toolbar">
      {nodes.length > 0 && (
        <Button onClick={() => showNodes(title, ops, engines)}>Show {nodes.join(" and ")}</Button>
      )}
      <PredictionLink change={change} change_label={change_label} />
    </div>
  );
}

function Quotes({ quotes }: { quotes: QuoteJson[] }) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? quotes : quotes.slice(0, 1);
  return (
    <>
      {shown.map((quote, index) => (
        <Quoted key={index} quote={quote} />
      ))}
      {shown.length < quotes.length && (
        <Button look="link" onClick={() => setWhole(true)}>
          Show all {quotes.length} lines
        </Button>
      )}
    </>
  );
}

function FindingCard({
  finding,
  summary,
  post,
}: {
  finding: FindingJson;
  summary: SummaryJson;
  post?: string;
}) {
  return (
    <article class={`finding ${finding.severity}`} data-finding={finding.code}>
      <div class="toolbar">
        <Icon name={finding.severity} />
        <h3>{finding.title}</h3>
        <Evidence evidence={finding.evidence} />
        <code class="muted" title={`tftrt-board report --fail-on ${finding.code}`}>
          {finding.code}
        </code>
        <CopyButton
          look="bare"
          title="Copy this finding as Markdown"
          disabled={!post}
          text={() => post ?? ""}
        />
      </div>
      <p>
        <Prose text={finding.message} />
      </p>
      <p>
        <b>What to do.</b> <Prose text={finding.remedy} />
      </p>
      {finding.snippet && <Snippet text={finding.snippet} />}
      <Actions finding={finding} summary={summary} />
      <Quotes quotes={finding.quotes} />
    </article>
  );
}

function Unknowns({ unknowns }: { unknowns: string[] }) {
  if (unknowns.length === 0) return null;
  return (
    <Section title="What these files cannot tell">
      {unknowns.map((question) => (
        <p key={question}>
          <Prose text={question} />
        </p>
      ))}
    </Section>
  );
}

export function FindingsPanel({ summary }: { summary: SummaryJson }) {
  const posts = useRoute("answer").data?.findings;
  return (
    <div class="page">
      <Plan summary={summary} />
      <Loaded answer={useRoute("findings")}>
        {({ findings, checked, unknowns }) => (
          <>
            {findings.map((finding, index) => (
              <FindingCard key={index} finding={finding} summary={summary} post={posts?.[index]} />
            ))}
            {findings.length === 0 && <Callout>{checked}</Callout>}
            <Unknowns unknowns={unknowns} />
          </>
        )}
      </Loaded>
    </div>
  );
}
