import { useMemo } from "preact/hooks";
import type { StripPiece } from "../data/types";

/** An SVG path of full-height bars, in a space where each op is one unit wide. */
export function spansPath(spans: [start: number, length: number][]): string {
  return spans.map(([start, length]) => `M${start} 0h${length}v1h${-length}z`).join("");
}

export function stripLength(pieces: StripPiece[]): number {
  return pieces.reduce((sum, [ops]) => sum + ops, 0);
}

/** Ops in flow order, coloured by placement. Engines that touch get alternate shades. */
export function Strip({ pieces }: { pieces: StripPiece[] }) {
  const shades = useMemo(() => {
    const spans: [number, number][][] = [[], []];
    let start = 0;
    let shade = 0;
    for (const [ops, engine] of pieces) {
      if (engine !== null) spans[shade].push([start, ops]);
      shade = engine === null ? 0 : 1 - shade;
      start += ops;
    }
    return spans.map(spansPath);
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
