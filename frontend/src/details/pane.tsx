// Beside the graph: the selected box, or else the model as a whole.

import { Button, CopyButton } from "../components/buttons";
import { Snippet } from "../components/evidence";
import { ShapeForm } from "../components/shape_form";
import { Badge, Callout, Facts, Loaded, Section } from "../components/status";
import { go } from "../data/address";
import { useRoute } from "../data/api";
import type { DetailsJson, SummaryJson } from "../data/generated";
import { lastPart } from "../format";
import { ROOT } from "../graph/ids";
import { SHORTCUTS } from "../graph/keys";
import type { Drawn, Picture } from "../graph/levels";
import { showDrawn, showEngine } from "../graph/navigate";
import { selected, settled, toggle, view } from "../graph/state";
import { Links, ReasonCard, Tally } from "./parts";
import "./details.css";

const PLACEMENT_NAMES = { tensorrt: "TensorRT", native: "TensorFlow", mixed: "TensorRT and TensorFlow" };

function RuntimeMarks({ engine }: { engine: string }) {
  const marks = useRoute("findings").data?.marks ?? {};
  if (!Object.hasOwn(marks, engine)) return null;
  return (
    <Callout severity="error">
      Its engine: {marks[engine].join(", ")}.{" "}
      <Button look="link" onClick={() => go({ panel: "findings" })}>
        See why
      </Button>
    </Callout>
  );
}

function NetworkCut() {
  const cut = useRoute("details", { id: ROOT, view: view.value }).data?.network_cut;
  if (!cut) return null;
  return (
    <Section title="Cut at the network's edge">
      <p class="muted">{cut.explanation}</p>
      <Snippet text={cut.command} shown={cut.command.replaceAll(" --", "\n--")} />
    </Section>
  );
}

function OpenLoop({ settledBy }: { settledBy: string[] }) {
  const inputs = useRoute("work").data?.inputs ?? [];
  return (
    <Section title="Count its iterations">
      <p class="muted">They follow from the input's shape, which the model leaves open.</p>
      <ShapeForm inputs={inputs.filter(({ id, given }) => given || settledBy.includes(id))} />
    </Section>
  );
}

function Body({ details }: { details: DetailsJson }) {
  const { note, engine, reason, facts, attrs } = details;
  return (
    <>
      {note && <Callout>{note}</Callout>}
      {engine && <RuntimeMarks engine={engine} />}
      {reason && <ReasonCard reason={reason} />}
      {facts.length > 0 && <Facts facts={facts} />}
      {details.settled_by?.length ? <OpenLoop settledBy={details.settled_by} /> : null}
      <Links title="In these engines" links={details.engines} />
      {(details.network_cut || details.in_selection) && <NetworkCut />}
      <Links title="Inputs" links={details.inputs} />
      <Links title="Outputs" links={details.outputs} />
      <Tally title="Why ops stayed native" counts={details.reasons} />
      <Tally title="Layers" counts={details.layers} />
      <Tally title="Op types" counts={details.op_types} />
      {attrs?.length ? (
        <Section title="Attributes">
          <Facts facts={attrs} />
        </Section>
      ) : null}
    </>
  );
}

/** The open boxes around the selection, whose own title bars may be far off the screen. */
function Trail({ drawn }: { drawn: Drawn }) {
  const around = [];
  for (let outer = drawn.parent; outer; outer = outer.parent) around.unshift(outer.box);
  if (!around.length) return null;
  return (
    <p class="muted">
      In{" "}
      {around.map(({ id, label }, depth) => (
        <span key={id}>
          {depth > 0 && " › "}
          <Button look="link" onClick={() => showDrawn(id)}>
            {label}
          </Button>
        </span>
      ))}
    </p>
  );
}

function Selection({
  id,
  details,
  picture,
}: {
  id: string;
  details: DetailsJson;
  picture: Picture | undefined;
}) {
  const { title, name, placement, engine } = details;
  const drawn = picture?.drawn.get(id);
  return (
    <>
      <div>
        <div class="heading">
          <h2>{title}</h2>
          <Button
            look="bare"
            icon="close"
            title="Clear the selection"
            onClick={() => go({ selected: undefined })}
          />
        </div>
        {name && (
          <div class="heading">
            <code class="muted">{name}</code>
            <CopyButton look="bare" title="Copy the name" text={() => name} />
          </div>
        )}
      </div>
      <div class="toolbar">
        <Badge tone={placement}>{PLACEMENT_NAMES[placement]}</Badge>
        {engine && id.startsWith("op:") && (
          <Button look="link" onClick={() => showEngine(engine)}>
            {lastPart(engine)}
          </Button>
        )}
        {picture && drawn?.box.children ? (
          <span class="push">
            <Button onClick={() => toggle(picture, drawn)}>{drawn.inner ? "Close" : "Open"}</Button>
          </span>
        ) : null}
      </div>
      {drawn && <Trail drawn={drawn} />}
      <Body details={details} />
    </>
  );
}

function Overview({ settings }: { settings: SummaryJson["settings"] }) {
  const answer = useRoute("details", settled.value ? { id: ROOT, view: view.value } : null);
  return (
    <Loaded answer={answer}>
      {(details) => (
        <>
          <h2>{details.title}</h2>
          <Body details={details} />
          {Object.keys(settings).length > 0 && (
            <details>
              <summary>The converter's settings</summary>
              <Facts facts={Object.entries(settings)} />
            </details>
          )}
          <Section title="Getting around">
            <Facts facts={SHORTCUTS} />
          </Section>
        </>
      )}
    </Loaded>
  );
}

export function DetailsPane({
  summary,
  picture,
}: {
  summary: SummaryJson | undefined;
  picture: Picture | undefined;
}) {
  const id = selected.value;
  // An op's details are the same in both views.
  const query = id?.startsWith("op:") ? { id } : { id, view: view.value };
  const answer = useRoute("details", settled.value && id !== undefined ? query : null);
  // A link can select what the run no longer has, so an error shows the overview, which reports real ones.
  const isSelected = id !== undefined && answer.error === undefined;
  return (
    <aside class="details" aria-label="Details" key={id}>
      {isSelected ? (
        <Loaded answer={answer}>{(details) => <Selection {...{ id, details, picture }} />}</Loaded>
      ) : (
        <Overview settings={summary?.settings ?? {}} />
      )}
    </aside>
  );
}
