// Numbers and names as the tab writes them.

/** Not through Intl, whose first use would delay the first picture. */
export function integer(value: number): string {
  return Math.round(value)
    .toString()
    .replace(/\B(?=(\d{3})+$)/g, ",");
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
