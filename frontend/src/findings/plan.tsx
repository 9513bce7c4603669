// The one plan of a run, and its script.

import { useState } from "preact/hooks";
import { Share } from "../components/bar";
import { Button, CopyButton } from "../components/buttons";
import { Icon } from "../components/icon";
import { Prose } from "../components/prose";
import { Badge, Callout, Loaded } from "../components/status";
import { showChange } from "../data/address";
import { useRoute } from "../data/api";
import type { ForecastJson, PlacementJson, PlanJson, SummaryJson } from "../data/generated";
import { offline } from "../data/offline";
import { integer, plural } from "../format";
import { save } from "../save";
import { PredictionLink } from "./prediction_link";

function ShareCell({ share }: { share: number | null }) {
  return <td>{share === null ? <span class="muted">unknown</span> : <Share part={share} whole={1} />}</td>;
}

function Outlook({ plan }: { plan: PlanJson }) {
  if (plan.outlook) return <p>{plan.outlook}</p>;
  const row = (placement: PlacementJson) => (
    <>
      <td>{integer(placement.engine_count)}</td>
      <ShareCell share={placement.coverage} />
      <ShareCell share={placement.flops_share} />
    </>
  );
  return (
    <table class="outlook">
      <tbody>
        <tr>
          <td />
          <th scope="col">Engines</th>
          <th scope="col">Ops in TensorRT</th>
          <th scope="col">FLOPs in TensorRT</th>
        </tr>
        <tr>
          <th scope="row">Now</th>
          {row(plan.now)}
        </tr>
        {plan.after_fix && plan.change && plan.without_fix.length > 0 && (
          <tr>
            <th scope="row">
              <Badge tone="predicted">Predicted without fix</Badge>
            </th>
            {row(plan)}
          </tr>
        )}
        <tr>
          <th scope="row">
            <Badge tone="predicted">Predicted</Badge>
          </th>
          {row(plan.after_fix ?? plan)}
        </tr>
      </tbody>
    </table>
  );
}

function StillNative({ still_native }: ForecastJson) {
  if (!still_native.length) return null;
  return (
    <div>
      <b>Still native</b>
      <ul>
        {still_native.map(({ code, title, ops, op_types }) => (
          <li key={code}>
            {title}: {plural(ops, "op")}. <span class="muted">{op_types}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Advice({ plan }: { plan: PlanJson }) {
  return (
    <>
      <Outlook plan={plan} />
      <ol>
        {plan.steps.map(({ action, why }) => (
          <li key={action}>
            <Prose text={action} />{" "}
            <span class="muted">
              <Prose text={why} />
            </span>
          </li>
        ))}
      </ol>
      {plan.without_fix.length > 0 && (
        <p>
          <b>Without fix:</b> {plan.without_fix.map(({ action }) => action).join(" ")} The script below does
          that.
        </p>
      )}
      {plan.offers_settings && plan.kept.length > 0 && (
        <p>
          <b>Unchanged:</b> {plan.kept.join(", ")}
        </p>
      )}
      {[...plan.offers, ...plan.notes].map((text) => (
        <p key={text}>
          <Prose text={text} />
        </p>
      ))}
      <StillNative {...(plan.after_fix ?? plan)} />
    </>
  );
}

function PlanCard({
  plan,
  whyNone,
  script,
  release,
}: {
  plan: PlanJson | null;
  whyNone: string | null;
  script: string;
  release?: string;
}) {
  const [showsScript, setShowsScript] = useState(false);
  const fixCommand = plan?.fix_command;
  const download = () => save("convert.py", new Blob([script], { type: "text/x-python" }));
  return (
    <section class="finding plan" aria-label="Plan">
      <h3>{plan ? "The plan" : "No change of settings"}</h3>
      <p class="muted">
        {release} {!offline && "“Plan for”, under “This run”, sets another."}
      </p>
      {plan ? (
        <Advice plan={plan} />
      ) : (
        <p>
          {whyNone} The script converts with the present settings, and checks and times the result on your
          GPU.
        </p>
      )}
      <div class="toolbar">
        {fixCommand && (
          <CopyButton look="primary" text={() => fixCommand}>
            Copy the fix command
          </CopyButton>
        )}
        <Button look={fixCommand ? undefined : "primary"} icon="download" onClick={download}>
          Download the script
        </Button>
        <CopyButton text={() => script}>Copy the script</CopyButton>
        {plan?.offers_settings && <PredictionLink change={plan.change} change_label={plan.change_label} />}
      </div>
      <button
        type="button"
        class="disclosure"
        aria-expanded={showsScript}
        onClick={() => setShowsScript(!showsScript)}
      >
        <Icon name={showsScript ? "down" : "right"} />
        <span>Read the script</span>
        <span class="muted">{plural(script.split("\n").length - 1, "line")}; it needs only TensorFlow</span>
      </button>
      {showsScript && (
        <div class="snippet">
          <pre>{script}</pre>
        </div>
      )}
    </section>
  );
}

function RealPlan({ assumed_tensorflow }: SummaryJson) {
  return (
    <Loaded answer={useRoute("plan")}>
      {({ plan, without_plan, script }) =>
        script ? (
          <PlanCard
            plan={plan}
            whyNone={without_plan}
            script={script}
            release={assumed_tensorflow?.sentence}
          />
        ) : (
          <Callout>
            <Prose text={without_plan ?? ""} />
          </Callout>
        )
      }
    </Loaded>
  );
}

export function Plan({ summary }: { summary: SummaryJson }) {
  if (summary.kind !== "model") return null;
  if (!summary.predicted) return <RealPlan {...summary} />;
  return (
    <Callout>
      These findings are about a prediction. The plan and its script belong to the real conversion.{" "}
      <Button look="link" onClick={() => showChange({})}>
        Show the plan
      </Button>
    </Callout>
  );
}
