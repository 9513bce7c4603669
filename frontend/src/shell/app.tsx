import { useSignalEffect } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../components/buttons";
import { Callout, Spinner } from "../components/status";
import { address, amend, askedChange, askedRun } from "../data/address";
import { useAnswer } from "../data/api";
import { forgetLeftOut, leftOut, summaryWithoutRefused, useCheckedChoices } from "../data/entries";
import type { ListingJson, SummaryJson } from "../data/generated";
import { routeUrl } from "../data/request";
import { currentRun, listing, listingError, refreshRuns, runQuery, runRevision, titleOf } from "../data/runs";
import { highlight } from "../graph/navigate";
import { LookingForModels } from "./empty";
import { Header } from "./header";
import { Panels } from "./panels";
import { Sidebar } from "./sidebar";
import "./shell.css";
import "./narrow.css";

interface AppProps {
  /** What is shown when the files hold no run. */
  whenEmpty: ComponentChildren;
  /** What is added when they lack the run that a link names. */
  whenMissing?: ComponentChildren;
}

const FIRST_WAIT = 1000;
const LONGEST_WAIT = 8000;

/** While mounted, lists the runs again and again, so that a passing error clears by itself. */
function KeepLooking() {
  const [wait, setWait] = useState({ ms: FIRST_WAIT });
  useEffect(() => {
    const timer = setTimeout(async () => {
      // Behind another of TensorBoard's tabs, the frame has no height.
      if (!document.hidden && innerHeight > 0) await refreshRuns();
      setWait({ ms: Math.min(1.3 * wait.ms, LONGEST_WAIT) });
    }, wait.ms);
    return () => clearTimeout(timer);
  }, [wait]);
  return null;
}

function LeftOut() {
  useCheckedChoices();
  if (!leftOut.value.length) return null;
  return (
    <div class="left-out">
      <Callout severity="warning">
        {leftOut.value.map(({ key, cause, run }) => (
          <p key={[key, run].join()}>
            {run ? `${titleOf(run)} is now used without its chosen` : "The run is shown without the link's"}{" "}
            <code>{key}</code>: {cause}
          </p>
        ))}
      </Callout>
      <Button look="bare" icon="close" title="Dismiss" onClick={forgetLeftOut} />
    </div>
  );
}

async function loadSummary(): Promise<{ summary: SummaryJson; change: string }> {
  const summary = await summaryWithoutRefused();
  return { summary, change: askedChange.peek() };
}

function RunPage({ name }: { name: string }) {
  // The old summary stays while new options load, so that the field being edited does too.
  const { data, error } = useAnswer(name, routeUrl(runRevision.value, runQuery.value), loadSummary);
  // Its figures do not: the panels under them may already be those of another what-if.
  const isStale = data !== undefined && data.change !== askedChange.value;
  const summary = isStale
    ? { ...data.summary, counts: null, predicted: Boolean(askedChange.value) }
    : data?.summary;
  useEffect(() => {
    highlight.value = null;
  }, [runQuery.value]);
  // Boxes and options mean nothing in a link without the run that they belong to.
  useSignalEffect(() => {
    if (askedRun.value === undefined && Object.keys(address.value).length)
      amend({ run: currentRun.peek()?.name });
  });
  return (
    <>
      <Sidebar summary={summary} />
      <main>
        {error === undefined ? (
          <>
            <LeftOut />
            <Header summary={isStale ? undefined : summary} />
            <Panels summary={summary} />
          </>
        ) : (
          <div class="page">
            <Callout severity="error">{error}</Callout>
            <KeepLooking />
          </div>
        )}
      </main>
    </>
  );
}

/** A run is named after its file, or after the folder of a SavedModel or of event files. */
function isOfRun(path: string, run: string | undefined): boolean {
  const folder = /^(?:(.*)\/)?(?:saved_model\.pb(?:txt)?|[^/]*tfevents[^/]*)$/.exec(path);
  return path === run || (folder !== null && (folder[1] ?? ".") === run);
}

function NoRun({ pending, runs, notices, whenEmpty, whenMissing }: ListingJson & AppProps) {
  if (pending) return <LookingForModels />;
  const asked = askedRun.value;
  const damage = notices.filter(({ path, is_problem }) => is_problem && isOfRun(path, asked));
  if (!runs.length && !damage.length) return whenEmpty;
  return (
    <div class="page">
      {damage.length ? (
        <Callout severity="error">
          <b>This run cannot be read. It is shown as soon as its file is whole.</b>
          {damage.map(({ path, message }) => (
            <p key={path + message}>
              {path}: {message}
            </p>
          ))}
        </Callout>
      ) : (
        <>
          <Callout severity="warning">There is no run “{asked}”. Choose one from the list.</Callout>
          {whenMissing}
        </>
      )}
    </div>
  );
}

export function App(screens: AppProps) {
  const known = listing.value;
  const run = currentRun.value;
  return (
    <div class="app">
      {listingError.value && (
        <Callout severity="error">
          {listingError.value}{" "}
          <Button look="link" onClick={refreshRuns}>
            Try again
          </Button>
          <KeepLooking />
        </Callout>
      )}
      <div class="columns">
        {run ? (
          <RunPage name={run.name} />
        ) : (
          <>
            {known?.runs.length ? <Sidebar summary={undefined} /> : null}
            <main>{known ? <NoRun {...known} {...screens} /> : !listingError.value && <Spinner />}</main>
            <KeepLooking />
          </>
        )}
      </div>
    </div>
  );
}
