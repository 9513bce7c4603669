import { useMemo } from "preact/hooks";
import type { SummaryJson } from "../data/generated";

/** Consecutive ops with one placement: how many, and their engine. */
export type StripPiece = SummaryJson["strip"][number];
export type Span = [start: number, length: number];

/** Adds a span, joining it to the last if they touch, which leaves no seam. */
export function extend(spans: Span[], start: number, length: number): void {
  const last = spans.at(-1);
  if (last && last[0] + last[1] === start) last[1] += length;
  else spans.push([start, length]);
}

/** An SVG path of full-height bars, in a space where each op is one unit wide. */
export function spansPath(spans: Span[]): string {
  return spans.map(([start, length]) => `M${start} 0h${length}v1h${-length}z`).join("");
}

export function stripLength(pieces: StripPiece[]): number {
  return pieces.reduce((sum, [ops]) => sum + ops, 0);
}

/** Ops in flow order, coloured by placement. Engines that touch get alternate shades. */
export function Strip({ pieces }: { pieces: StripPiece[] }) {
  const shades = useMemo(() => {
    const [all, alternate]: Span[][] = [[], []];
    let start = 0;
    let touching = 0;
    for (const [ops, engine] of pieces) {
      if (engine !== null) extend(all, start, ops);
      if (engine !== null && touching % 2) alternate.push([start, ops]);
      touching = engine === null ? 0 : touching + 1;
      start += ops;
    }
    return [all, alternate].map(spansPath);
  }, [pieces]);
  return (
    <svg
      class="strip"
      viewBox={`0 0 ${stripLength(pieces) || 1} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={shades[0]} fill="var(--tensorrt)" />
      <path d={shades[1]} fill="var(--tensorrt-alternate)" />
    </svg>
  );
}
