import { percent } from "../format";

export interface BarPart {
  value: number;
  color: string;
  label?: string;
}

export const TENSORRT = "var(--tensorrt)";
export const NATIVE = "var(--native)";
export const NEUTRAL = "var(--neutral)";
export const HEAT = "var(--heat)";

/** One of eight colours that tell categories apart, in light and dark. */
export function paletteColor(index: number): string {
  return `var(--palette-${index % 8})`;
}

/** Parts side by side. They fill the bar, unless `total` is larger than their sum. */
export function Bar({ parts, total }: { parts: BarPart[]; total?: number }) {
  const whole = total ?? parts.reduce((sum, part) => sum + part.value, 0);
  return (
    <span class="bar">
      {parts
        .filter((part) => part.value > 0)
        .map(({ value, color, label }) => (
          <span key={color} title={label} style={{ width: `${(100 * value) / whole}%`, background: color }} />
        ))}
    </span>
  );
}

/** The share that is in TensorRT, as a bar and a number. */
export function Share({ part, whole }: { part: number; whole: number }) {
  const parts = [
    { value: part, color: TENSORRT },
    { value: whole - part, color: NATIVE },
  ];
  return (
    <span class="share">
      <Bar parts={parts} />
      <span>{percent(part, whole)}</span>
    </span>
  );
}

export function Swatch({ color }: { color: string }) {
  return <span class="swatch" style={{ background: color }} />;
}
