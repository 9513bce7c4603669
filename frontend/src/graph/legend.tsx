import { HEAT, NATIVE, Swatch, TENSORRT } from "../components/bar";
import type { OverlayJson } from "../data/generated";

const PLACEMENTS = [
  { label: "TensorRT", color: TENSORRT },
  { label: "TensorFlow (native)", color: NATIVE },
];

export function Legend({ overlay, boundaries }: { overlay: OverlayJson | undefined; boundaries: boolean }) {
  const keys = overlay ? (overlay.categories ?? []) : PLACEMENTS;
  return (
    <ul class="legend" aria-label="Legend">
      {keys.map(({ label, color }) => (
        <li key={label}>
          <Swatch color={color} />
          {label}
        </li>
      ))}
      {overlay?.unit && (
        <li>
          <span
            class="ramp"
            style={{ color: HEAT, background: "linear-gradient(90deg, transparent, currentColor)" }}
          />{" "}
          From less to more
        </li>
      )}
      {boundaries && (
        <li>
          <span class="stroke" /> Crosses an engine's boundary
        </li>
      )}
      {overlay?.note && <li>{overlay.note}</li>}
    </ul>
  );
}
