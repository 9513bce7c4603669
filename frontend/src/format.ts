// Numbers and names as the tab writes them.

export function integer(value: number): string {
  return value.toLocaleString("en-US");
}

export function plural(count: number, noun: string): string {
  return `${integer(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A share, which is never rounded up to 100% or down to 0%. */
export function percent(part: number, whole: number): string {
  if (part <= 0 || whole <= 0) return "0%";
  if (part >= whole) return "100%";
  const rounded = Math.round((100 * part) / whole);
  return rounded === 0 ? "<1%" : rounded === 100 ? ">99%" : `${rounded}%`;
}

function scaled(value: number, units: string[]): string {
  const step = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log10(Math.abs(value) || 1) / 3)));
  return `${Number((value / 1000 ** step).toPrecision(3))} ${units[step]}`;
}

export function duration(microseconds: number): string {
  return scaled(microseconds, ["µs", "ms", "s"]);
}

export function flops(value: number): string {
  return scaled(value, ["FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP"]);
}

/** Adds up `amount` for each key, largest first. */
export function tally<T>(items: Iterable<T>, key: (item: T) => string, amount = (_: T) => 1) {
  const sums = new Map<string, number>();
  for (const item of items) sums.set(key(item), (sums.get(key(item)) ?? 0) + amount(item));
  return [...sums].sort((a, b) => b[1] - a[1]);
}
