// The placement strip as a map of the graph: a click goes there, and a line marks what is on screen.
import { useMemo, useState } from "preact/hooks";
import type { StripPiece } from "../components/strip";
import { extend, type Span, Strip, spansPath, stripLength } from "../components/strip";
import { useRoute } from "../data/api";
import type { ContentsJson } from "../data/generated";
import { lastPart, plural } from "../format";
import { contentsOf } from "../graph/levels";
import { showNear } from "../graph/navigate";
import { inView, settled, view } from "../graph/state";

/** The strip's ops are those of the Segments view, in its order. */
function stripOps({ nodes }: ContentsJson): string[] {
  return nodes.filter(([, , isOp]) => isOp).map(([id]) => id);
}

function Window({ length }: { length: number }) {
  const segments = useRoute("contents", settled.value ? { view: "segments" } : null).data;
  const shown = useRoute("contents", settled.value ? { view: view.value } : null).data;
  const places = useMemo(
    () => segments && new Map(stripOps(segments).map((id, place) => [id, place])),
    [segments],
  );
  const seen = inView.value
    .flatMap(({ start, end }) => shown?.nodes.slice(start, end) ?? [])
    .flatMap(([id]) => places?.get(id) ?? [])
    .sort((a, b) => a - b);
  const spans: Span[] = [];
  for (const place of seen) extend(spans, place, 1);
  return (
    <svg class="window" viewBox={`0 0 ${length} 1`} preserveAspectRatio="none" aria-hidden="true">
      <path d={spansPath(spans)} />
    </svg>
  );
}

function describe(pieces: StripPiece[], place: number): string {
  let end = 0;
  for (const [ops, engine] of pieces) {
    end += ops;
    if (place < end) return `${lastPart(engine ?? "TensorFlow")} · ${plural(ops, "op")}`;
  }
  return "";
}

export function StripMap({ pieces }: { pieces: StripPiece[] }) {
  const [place, setPlace] = useState(0);
  const length = stripLength(pieces);
  const placeOf = ({ clientX, currentTarget }: MouseEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    return Math.max(0, Math.min(length - 1, Math.floor((length * (clientX - left)) / width)));
  };
  const onClick = async (event: MouseEvent) => {
    const clicked = placeOf(event);
    showNear(stripOps(await contentsOf("segments"))[clicked]);
  };
  const share = (100 * (place + 0.5)) / length;
  return (
    <div class="strip-map">
      <span class="muted">in</span>
      <button
        type="button"
        aria-label="Placement of the ops in flow order"
        onClick={onClick}
        onMouseMove={(event) => setPlace(placeOf(event))}
      >
        <Strip pieces={pieces} />
        <Window length={length} />
        <span class="tip" style={{ left: `${share}%`, translate: `-${share}%` }}>
          {describe(pieces, place)}
        </span>
      </button>
      <span class="muted">out</span>
    </div>
  );
}
