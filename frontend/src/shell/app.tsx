import { useSignalEffect } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../components/buttons";
import { Callout, Spinner } from "../components/status";
import { address, amend, askedRun } from "../data/address";
import { useAnswer } from "../data/api";
import { forgetLeftOut, leftOut, summaryWithoutRefused, useCheckedChoices } from "../data/entries";
import type { ListingJson } from "../data/generated";
import { routeUrl } from "../data/request";
import { currentRun, listing, listingError, refreshRuns, runQuery, runRevision, titleOf } from "../data/runs";
import { highlight } from "../graph/navigate";
import { LookingForModels } from "./empty";
import { Header } from "./header";
import { Panels } from "./panels";
import { Sidebar } from "./sidebar";
import "./shell.css";

interface AppProps {
  /** What is shown when the files hold no run. */
  whenEmpty: ComponentChildren;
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

function RunPage({ name }: { name: string }) {
  // The old summary stays while new options load, so that the field being edited does too.
  const summary = useAnswer(name, routeUrl(runRevision.value, runQuery.value), summaryWithoutRefused);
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
      <Sidebar summary={summary.data} />
      <main>
        {summary.error === undefined ? (
          <>
            <LeftOut />
            <Header summary={summary.data} />
            <Panels summary={summary.data} />
          </>
        ) : (
          <div class="page">
            <Callout severity="error">{summary.error}</Callout>
            <KeepLooking />
          </div>
        )}
      </main>
    </>
  );
}

function NoRun({ pending, runs, whenEmpty }: ListingJson & AppProps) {
  if (pending) return <LookingForModels />;
  if (!runs.length) return whenEmpty;
  return (
    <div class="page">
      <Callout severity="warning">There is no run “{askedRun.value}”. Choose one from the list.</Callout>
    </div>
  );
}

export function App({ whenEmpty }: AppProps) {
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
            <main>
              {known ? <NoRun {...known} whenEmpty={whenEmpty} /> : !listingError.value && <Spinner />}
            </main>
            <KeepLooking />
          </>
        )}
      </div>
    </div>
  );
}
