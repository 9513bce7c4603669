import { useSignalEffect } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Button } from "../components/buttons";
import { Callout, Spinner } from "../components/status";
import { address, go, runOptions, showRun } from "../data/address";
import { ask, useAnswer } from "../data/api";
import type { ListingJson } from "../data/generated";
import { routeUrl } from "../data/request";
import {
  askedRun,
  currentRun,
  listing,
  listingError,
  refreshRuns,
  runQuery,
  runRevision,
} from "../data/runs";
import { highlight } from "../graph/navigate";
import { EmptyState } from "./empty";
import { Header } from "./header";
import { Panels } from "./panels";
import { Sidebar } from "./sidebar";
import "./shell.css";

function RunPage({ name }: { name: string }) {
  // The old summary stays while new options load, so that the field being edited does too.
  const summary = useAnswer(name, routeUrl(runRevision.value, runQuery.value), () => ask("summary"));
  useEffect(() => {
    highlight.value = null;
  }, [runQuery.value]);
  // Boxes and options mean nothing in a link without the run that they belong to.
  useSignalEffect(() => {
    if (askedRun.value === undefined && Object.keys(address.value).length)
      go({ run: currentRun.peek()?.name });
  });
  return (
    <>
      <Sidebar summary={summary.data} />
      <main>
        {summary.error === undefined ? (
          <>
            <Header summary={summary.data} />
            <Panels summary={summary.data} />
          </>
        ) : (
          <div class="page">
            <Callout severity="error">{summary.error}</Callout>
            {Object.keys(runOptions.value).length > 0 && (
              <Button onClick={() => showRun(name)}>Reset this run's options</Button>
            )}
          </div>
        )}
      </main>
    </>
  );
}

function NoRun({ pending, runs }: ListingJson) {
  if (pending) return <Spinner>Looking for models…</Spinner>;
  if (!runs.length) return <EmptyState />;
  return (
    <div class="page">
      <Callout severity="warning">
        This logdir has no run “{askedRun.value}”. Choose one from the list.
      </Callout>
    </div>
  );
}

export function App() {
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
        </Callout>
      )}
      <div class="columns">
        {run ? (
          <RunPage name={run.name} />
        ) : (
          <>
            {known?.runs.length ? <Sidebar summary={undefined} /> : null}
            <main>{known ? <NoRun {...known} /> : !listingError.value && <Spinner />}</main>
          </>
        )}
      </div>
    </div>
  );
}
