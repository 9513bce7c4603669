import { useState } from "preact/hooks";
import { Button, Select, Toggle } from "../components/buttons";
import { Badge } from "../components/status";
import { go } from "../data/address";
import type { SummaryJson, ViewName } from "../data/generated";
import { runQuery } from "../data/runs";
import { integer } from "../format";
import { contentsOf } from "./levels";
import { highlight, setView, show } from "./navigate";
import { overlayChoices } from "./overlays";
import { openText, selected, setOpen, view } from "./state";

function switchView(next: ViewName): void {
  const kept = selected.peek();
  setView(next);
  if (kept?.startsWith("op:")) show(kept);
  else go({ selected: undefined });
}

function pictureKey(): string {
  return JSON.stringify([runQuery.value, view.value, openText.value]);
}

export function GraphToolbar({
  summary,
  color,
}: {
  summary: SummaryJson | undefined;
  color: string | undefined;
}) {
  const [openedInPart, setOpenedInPart] = useState<string>();
  const openAll = async () => {
    const contents = await contentsOf(view.peek());
    setOpen(contents.open_all);
    setOpenedInPart(contents.open_all_is_partial ? pictureKey() : undefined);
  };
  const isModel = summary?.kind !== "engine";
  return (
    <div class="toolbar graph-toolbar">
      {isModel && (
        <Toggle
          label="View"
          value={view.value}
          options={[
            ["segments", "Segments"],
            ["layers", "Layers"],
          ]}
          onChange={switchView}
        />
      )}
      <Button
        title={isModel && view.value === "segments" ? "Open every engine" : "Open every box"}
        onClick={openAll}
      >
        Open all
      </Button>
      <Button onClick={() => setOpen([])}>Close all</Button>
      {openedInPart === pictureKey() && (
        <Badge title="The rest would be too much to draw at once.">Opened in part</Badge>
      )}
      {summary && color && (
        <span class="push">
          <Select
            label="Colour"
            value={color}
            options={overlayChoices(summary).map(({ name, label }) => [name, label])}
            onChange={(name) => go({ color: name })}
          />
        </span>
      )}
    </div>
  );
}

/** Steps through the nodes of a search or a finding. */
export function HighlightBar() {
  if (!highlight.value) return null;
  const { label, ids } = highlight.value;
  const at = ids.indexOf(selected.value ?? "");
  return (
    <div class="highlight-bar">
      <span class="cut" title={label}>
        {label}
      </span>
      <span class="muted">
        {at < 0 ? integer(ids.length) : `${integer(at + 1)} of ${integer(ids.length)}`}
      </span>
      <Button
        look="bare"
        icon="up"
        title="Previous"
        onClick={() => show(ids.at(Math.max(at, 0) - 1) as string)}
      />
      <Button look="bare" icon="down" title="Next" onClick={() => show(ids[(at + 1) % ids.length])} />
      <Button look="bare" icon="close" title="Stop highlighting" onClick={() => (highlight.value = null)} />
    </div>
  );
}
