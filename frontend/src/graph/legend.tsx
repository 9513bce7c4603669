import { NATIVE, Swatch, TENSORRT } from "../components/bar";
import type { Overlay } from "../data/types";
import { categoryColors, HEAT } from "./paint";

const PLACEMENTS = [
  { label: "TensorRT", color: TENSORRT },
  { label: "TensorFlow (native)", color: NATIVE },
];

export function Legend({ overlay, boundaries }: { overlay: Overlay | undefined; boundaries: boolean }) {
  return (
    <ul class="legend" aria-label="Legend">
      {(overlay ? categoryColors(overlay) : PLACEMENTS).map(({ label, color }) => (
        <li key={label}>
          <Swatch color={color} />
          {label}
        </li>
      ))}
      {overlay?.unit && (
        <li>
          Less <span class="ramp" style={{ background: `linear-gradient(90deg, transparent, ${HEAT})` }} />{" "}
          more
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
