// Numbers and names as the tab writes them.

/** A number with thousands separators. It avoids Intl, whose first use would delay the first picture. */
export function integer(value: number): string {
  return Math.round(value)
    .toString()
    .replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${integer(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Rounds as Python does, so that the tab and the command agree. */
function roundHalfToEven(value: number): number {
  const isTie = value % 1 === 0.5;
  return isTie ? 2 * Math.round(value / 2) : Math.round(value);
}

/** A share as the command writes it, never rounded up to 100% or down to 0%. */
export function percent(part: number, whole: number): string {
  if (part <= 0 || whole <= 0) return "0%";
  if (part >= whole) return "100%";
  const exact = part / whole;
  // Round off float error, so that the order of a sum does not decide which way a half goes.
  const share = exact > 0.005 && exact < 0.995 ? Number(exact.toFixed(9)) : exact;
  if (share < 0.01) return "<1%";
  if (share > 0.99) return ">99%";
  return `${roundHalfToEven(100 * share)}%`;
}

/** Three digits, in the largest unit that fits. Each unit is a thousand of the one before. */
function scaled(value: number, [unit, ...larger]: string[]): string {
  const rounded = Number(value.toPrecision(3));
  if (Math.abs(rounded) >= 1000 && larger.length) return scaled(value / 1000, larger);
  return `${rounded} ${unit}`;
}

/** As the command writes it: three digits, in the largest unit that leaves one before the point. */
export function duration(microseconds: number): string {
  const size = Math.abs(microseconds);
  const [scale, unit] = size >= 999_500 ? [1e6, "s"] : size >= 999.5 ? [1e3, "ms"] : [1, "µs"];
  const decimals = size >= 100 * scale || !size ? 0 : size >= 10 * scale ? 1 : 2;
  return `${(microseconds / scale).toFixed(decimals)} ${unit}`;
}

/** Marks a figure that is not measured. */
export function about(figure: string): string {
  return `≈ ${figure}`;
}

export function flops(value: number): string {
  return scaled(value, ["FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP"]);
}

/** A name as it is pasted, without the spaces around it or a tensor's port, as in Conv2D:0. */
export function bareName(text: string): string {
  return text.trim().replace(/(?<=\w)(:[a-z_]+)?:\d+$/, "");
}

/** An engine's name without its scopes, or a file's without its folders. */
export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf("/") + 1);
}

export function groupBy<T>(items: T[], key: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    group.push(item);
    groups.set(key(item), group);
  }
  return groups;
}

/** How many items have each key, the commonest first. */
export function tally<T>(items: T[], key: (item: T) => string): [string, number][] {
  const counts = [...groupBy(items, key)].map(([name, group]): [string, number] => [name, group.length]);
  return counts.sort((a, b) => b[1] - a[1]);
}
