// Copying a link, and saving the run as a file.
import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, CopyButton } from "../components/buttons";
import { Callout, Spinner } from "../components/status";
import { amend, link } from "../data/address";
import { ask, useRoute } from "../data/api";
import type { SummaryJson } from "../data/generated";
import { NEEDS_SERVER, offline } from "../data/offline";
import { asDot } from "../graph/dot";
import { asPng, asSvg } from "../graph/image";
import { settled } from "../graph/state";
import { save } from "../save";
import { currentPanel } from "./panels";
import { ReportRuns, report, reportContents, ticks } from "./report";

interface Item {
  label: string;
  action: () => Promise<void>;
  unavailable?: string | false;
  note?: string;
  settings?: ComponentChildren;
}

function items(summary: SummaryJson): Item[] {
  const name = summary.title + (summary.predicted ? "-predicted" : "");
  const saving = (extension: string, content: (summary: SummaryJson) => Blob | Promise<Blob>) => async () =>
    save(`${name}.${extension}`, await content(summary));
  const markdown = async () => new Blob([(await ask("markdown")).markdown]);
  const needsServer = offline && NEEDS_SERVER;
  const noPicture = currentPanel(summary) !== "graph" && "Open the Graph panel first.";
  const pictures = [
    { label: "Picture (SVG)", action: saving("svg", asSvg), unavailable: noPicture },
    { label: "Picture (PNG)", action: saving("png", asPng), unavailable: noPicture },
    { label: "Picture (Graphviz DOT)", action: saving("dot", asDot), unavailable: noPicture || needsServer },
  ];
  return [
    {
      label: "Offline report (HTML)",
      action: saving("html", report),
      unavailable: needsServer,
      note: reportContents(summary),
      settings: <ReportRuns summary={summary} />,
    },
    { label: "Report for a bug thread (Markdown)", action: saving("md", markdown) },
    ...(summary.has_graph ? pictures : []),
  ];
}

function stepFocus(menu: Element, step: number): void {
  const stops = [...menu.querySelectorAll<HTMLElement>("button:enabled, summary, [open] input")];
  const at = stops.indexOf(document.activeElement as HTMLElement);
  stops.at((at + step) % stops.length)?.focus();
}

function SaveMenu({ summary, close }: { summary: SummaryJson; close: () => void }) {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const menu = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    stepFocus(menu.current as Element, 1);
    return () => (ticks.value = new Map());
  }, []);
  const run = (action: Item["action"]) => {
    setState({ busy: true });
    action().then(close, (error) => setState({ error: error.message }));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stepFocus(menu.current as Element, step);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  };
  return (
    <>
      <button type="button" class="backdrop" aria-label="Close the menu" tabIndex={-1} onClick={close} />
      <div ref={menu} class="popup" role="menu" tabIndex={-1} onKeyDown={onKeyDown}>
        {items(summary).map(({ label, action, unavailable, note, settings }) => (
          <Fragment key={label}>
            <button type="button" role="menuitem" disabled={Boolean(unavailable)} onClick={() => run(action)}>
              {label}
              <small class="muted">{unavailable || note}</small>
            </button>
            {!unavailable && settings}
          </Fragment>
        ))}
        {state.busy && <Spinner>Preparing the file…</Spinner>}
        {state.error && <Callout severity="error">{state.error}</Callout>}
      </div>
    </>
  );
}

function SaveButton({ summary }: { summary: SummaryJson }) {
  const [isOpen, setOpen] = useState(false);
  const whole = useRef<HTMLDivElement>(null);
  const close = () => {
    if (whole.current?.contains(document.activeElement)) whole.current.querySelector("button")?.focus();
    setOpen(false);
  };
  const onFocusOut = ({ relatedTarget }: FocusEvent) => {
    if (relatedTarget && !whole.current?.contains(relatedTarget as Element)) setOpen(false);
  };
  return (
    <div ref={whole} class="save-menu" onFocusOut={onFocusOut}>
      <Button icon="download" onClick={() => setOpen(!isOpen)}>
        Export
      </Button>
      {isOpen && <SaveMenu summary={summary} close={close} />}
    </div>
  );
}

export function ShareControls({ summary }: { summary: SummaryJson }) {
  const linkToRun = () => {
    amend({ run: summary.name });
    return link();
  };
  // It is asked for ahead, since some browsers copy only in the very moment of a click.
  const answer = useRoute("answer", settled.value || !summary.has_graph ? {} : null).data?.answer;
  return (
    <div class="toolbar">
      <CopyButton
        title="The verdict, its cause and what to do, as Markdown for a thread"
        disabled={!answer}
        text={() => answer ?? ""}
      >
        Copy the answer
      </CopyButton>
      <CopyButton icon="link" title="Copy a link to this view" text={linkToRun} />
      <SaveButton summary={summary} />
    </div>
  );
}
