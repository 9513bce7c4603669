// The URL's hash, which the tab shares with TensorBoard. Our parts are `p.tftrt.<key>=<value>`.

const PLUGIN = "tftrt";
const PREFIX = `p.${PLUGIN}.`;

function partsOf(hash: string): string[] {
  return hash.slice(1).split("&").filter(Boolean);
}

export function readHash(hash: string): Record<string, string> {
  const ours = partsOf(hash).filter((part) => part.startsWith(PREFIX));
  return Object.fromEntries(new URLSearchParams(ours.map((part) => part.slice(PREFIX.length)).join("&")));
}

/** Whether a hash has our parts or opens our tab. Another tab's hash says nothing of ours. */
export function isForThisTab(hash: string): boolean {
  const parts = partsOf(hash);
  return (parts[0] ?? PLUGIN) === PLUGIN || parts.some((part) => part.startsWith(PREFIX));
}

/** `hash` with `params` in place of our parts. With no other part, it names the tab to open. */
export function writeHash(hash: string, params: Record<string, string | undefined>): string {
  const foreign = partsOf(hash).filter((part) => !part.startsWith(PREFIX));
  const ours = Object.entries(params).map(
    ([key, value]) => `${PREFIX}${encodeURIComponent(key)}=${encodeURIComponent(value ?? "")}`,
  );
  const parts = [...(foreign.length ? foreign : [PLUGIN]), ...ours];
  return `#${parts.join("&")}`;
}
