import { useSignalEffect } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { Callout, Loaded } from "../components/status";
import { hasArrived } from "../data/address";
import { useAnswer, useRoute } from "../data/api";
import type { BoxJson, ContentsJson, FindingsJson, OverlayJson, SummaryJson } from "../data/generated";
import { routeUrl } from "../data/request";
import { currentRun, runQuery, runRevision } from "../data/runs";
import { DetailsPane } from "../details/pane";
import { Canvas } from "./canvas";
import type { Dressing } from "./drawing";
import { Legend } from "./legend";
import { levelsOf, type Picture } from "./levels";
import { engineId, highlight, nodeOf, opId, showSelected } from "./navigate";
import { useOverlay } from "./overlays";
import { findWithin, paintOverlay, paintPlacement } from "./paint";
import { askedOpen, inView, openText, selected, settled, settledQuery, view } from "./state";
import { GraphToolbar, HighlightBar } from "./toolbar";
import "./graph.css";

/** The selected box or, while that is shut away or folded in, the box that holds it. */
function drawnSelection({ drawn }: Picture, contents: ContentsJson | undefined, id: string | undefined) {
  if (id === undefined || drawn.has(id) || !contents) return id;
  const node = nodeOf(id, contents);
  return [...drawn.values()].findLast(({ box }) => box.start <= node && node < box.end)?.box.id;
}

const NO_HITS = () => 0;
const NO_MARKS = () => [];

function marksWithin(marks: FindingsJson["marks"], idOf: (name: string) => string, contents: ContentsJson) {
  const byId = new Map(Object.entries(marks).map(([name, texts]) => [idOf(name), texts]));
  const within = findWithin([...byId.keys()], contents);
  return (box: BoxJson) => within(box).flatMap((id) => byId.get(id) ?? []);
}

function markFinder({ marks, op_marks }: FindingsJson, contents: ContentsJson): (box: BoxJson) => string[] {
  if (!Object.keys(marks).length) return NO_MARKS;
  const [ofEngines, ofOps] = [marksWithin(marks, engineId, contents), marksWithin(op_marks, opId, contents)];
  return (box) => [...new Set([...(box.engines ? ofEngines(box) : []), ...ofOps(box)])];
}

function useDressing(picture: Picture, overlay: OverlayJson | undefined): Dressing {
  const contents = useRoute("contents", settled.value ? { view: picture.levels.view } : null).data;
  const findings = useRoute("findings", settled.value ? {} : null).data;
  const paint = useMemo(
    () => (overlay && contents ? paintOverlay(overlay, contents, picture) : paintPlacement),
    [overlay, contents, picture],
  );
  const hits = useMemo(() => {
    if (!highlight.value || !contents) return NO_HITS;
    const within = findWithin(highlight.value.ids, contents);
    return (box: BoxJson) => within(box).length;
  }, [highlight.value, contents]);
  const marks = useMemo(
    () => (findings && contents ? markFinder(findings, contents) : NO_MARKS),
    [findings, contents],
  );
  return {
    paint,
    marks,
    hits,
    tensors: picture.levels.tensors.value,
    selected: drawnSelection(picture, contents, selected.value),
  };
}

function Dressed({ picture, overlay }: { picture: Picture; overlay: OverlayJson | undefined }) {
  useEffect(() => {
    // The picture is whole without its edges' labels.
    picture.levels.loadTensors(picture).catch(() => {});
  }, [picture]);
  useSignalEffect(() => {
    if (!settled.value) return;
    const moved = new AbortController();
    // A failure shows when the box is really opened.
    picture.levels.prepare(inView.value, moved.signal).catch(() => {});
    return () => moved.abort();
  });
  return <Canvas picture={picture} dressing={useDressing(picture, overlay)} />;
}

async function loadPicture(): Promise<Picture> {
  return (await levelsOf(view.peek())).picture(askedOpen.peek());
}

/** Sends for a run's picture as soon as the run is known, ahead of drawing the page around it. */
export function prefetchPictures(): void {
  runQuery.subscribe(() => {
    // The panel asks for the same picture, and shows any error.
    if (currentRun.peek()?.counts) loadPicture().catch(() => {});
  });
}

/** It outlives the panel, since a run is gone while its model is half written. */
let lastPicture: Picture | undefined;

/** Whether the model has been written again, and its new boxes hide what was selected and drawn. */
function hasLostSelection(before: Picture | undefined, after: Picture): boolean {
  const id = selected.peek() ?? "";
  if (!before?.drawn.has(id) || before.levels === after.levels || after.drawn.has(id)) return false;
  return routeUrl("", before.levels.query) === routeUrl("", after.levels.query);
}

/** Whether a link lists its open boxes, and the model still has them. It then shows just those. */
function isAsSent({ levels }: Picture): boolean {
  return askedOpen.peek()?.every((id) => levels.has(id)) ?? false;
}

function keepSelectionInView(picture: Picture): void {
  const isLost = hasLostSelection(lastPicture, picture);
  lastPicture = picture;
  if (!hasArrived.peek() && !isLost) return;
  const isByLink = hasArrived.peek();
  hasArrived.value = false;
  // A failure shows in place of the picture.
  loadPicture()
    .then((latest) => showSelected(latest, !(isByLink && isAsSent(latest))))
    .catch(() => {});
}

/** The Graph panel. It starts drawing before `summary` has arrived. */
export function GraphPanel({ summary, hidden }: { summary: SummaryJson | undefined; hidden: boolean }) {
  const picture = useAnswer(
    routeUrl(view.value, runQuery.value),
    `${runRevision.value} ${openText.value}`,
    loadPicture,
  );
  const overlay = useOverlay(summary);
  useEffect(() => {
    if (picture.data || picture.error) settledQuery.value = runQuery.peek();
  }, [picture]);
  useEffect(() => {
    if (picture.data) keepSelectionInView(picture.data);
  }, [picture, hasArrived.value]);
  return (
    <div class="graph-panel" hidden={hidden}>
      <div class="graph">
        <GraphToolbar summary={summary} color={overlay.name} />
        {overlay.error && <Callout severity="error">{overlay.error}</Callout>}
        <div class="stage">
          <Loaded answer={picture}>{(data) => <Dressed picture={data} overlay={overlay.data} />}</Loaded>
          <HighlightBar />
        </div>
        <Legend overlay={overlay.data} boundaries={summary?.kind === "model"} />
      </div>
      <DetailsPane summary={summary} picture={picture.data} />
    </div>
  );
}
