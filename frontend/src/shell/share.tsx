// Copying a link, and saving the run as a file.
import { useEffect, useRef, useState } from "preact/hooks";
import { Button, CopyButton } from "../components/buttons";
import { Callout, Spinner } from "../components/status";
import { go, link } from "../data/address";
import { ask } from "../data/api";
import type { SummaryJson } from "../data/generated";
import { NEEDS_SERVER, offline } from "../data/offline";
import { download } from "../data/request";
import { runQuery } from "../data/runs";
import { savePng, saveSvg } from "../graph/image";
import { save } from "../save";
import { currentPanel } from "./panels";

interface Item {
  label: string;
  action: () => Promise<void>;
  unavailable?: string | false;
}

function items(summary: SummaryJson): Item[] {
  const name = summary.name === "." ? "model" : summary.name;
  const saveHtml = async () => save(`${name}.html`, await download("export", runQuery.value));
  const saveMarkdown = async () => save(`${name}.md`, new Blob([(await ask("markdown")).markdown]));
  const noPicture = currentPanel(summary) !== "graph" && "Open the Graph panel first.";
  return [
    {
      label: "Offline report (HTML)",
      action: saveHtml,
      unavailable: offline && NEEDS_SERVER,
    },
    { label: "Report for a bug thread (Markdown)", action: saveMarkdown },
    { label: "Picture (SVG)", action: () => saveSvg(name), unavailable: noPicture },
    { label: "Picture (PNG)", action: () => savePng(name), unavailable: noPicture },
  ];
}

function SaveMenu({ summary }: { summary: SummaryJson }) {
  const [state, setState] = useState<{ open?: boolean; busy?: boolean; error?: string }>({});
  const menu = useRef<HTMLDivElement>(null);
  useEffect(() => menu.current?.querySelector<HTMLElement>("button:enabled")?.focus(), [state.open]);
  const run = (action: Item["action"]) => {
    setState({ open: true, busy: true });
    action().then(
      () => setState({}),
      (error) => setState({ open: true, error: error.message }),
    );
  };
  return (
    <div class="save-menu">
      <Button icon="download" onClick={() => setState({ open: !state.open })}>
        Export
      </Button>
      {state.open && (
        <>
          <button
            type="button"
            class="backdrop"
            aria-label="Close the menu"
            tabIndex={-1}
            onClick={() => setState({})}
          />
          <div
            ref={menu}
            class="popup"
            role="menu"
            onKeyDown={(event) => event.key === "Escape" && setState({})}
          >
            {items(summary).map(({ label, action, unavailable }) => (
              <button
                key={label}
                type="button"
                role="menuitem"
                disabled={Boolean(unavailable)}
                onClick={() => run(action)}
              >
                {label}
                {unavailable && <small>{unavailable}</small>}
              </button>
            ))}
            {state.busy && <Spinner>Preparing the file…</Spinner>}
            {state.error && <Callout severity="error">{state.error}</Callout>}
          </div>
        </>
      )}
    </div>
  );
}

export function ShareControls({ summary }: { summary: SummaryJson }) {
  const linkToRun = () => {
    go({ run: summary.name });
    return link();
  };
  return (
    <div class="toolbar">
      <CopyButton icon="link" title="Copy a link to this view" text={linkToRun} />
      <SaveMenu summary={summary} />
    </div>
  );
}
