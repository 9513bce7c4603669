// The current picture as Graphviz DOT, which the server writes.
import { request } from "../data/request";
import { save } from "../save";
import { levelsOf, type Picture } from "./levels";
import { askedOpen, view } from "./state";

/** As `unpack_open_boxes` in views/dot/picture.py reads it. */
function packOpenBoxes({ drawn }: Picture): string {
  const groups = [...drawn.values()].filter(({ box }) => box.children);
  groups.sort((a, b) => a.box.start - b.box.start); // stable, so a box stays before those inside it
  const bits = groups.map(({ inner }) => (inner ? "1" : "0")).join("");
  return bits.replace(/.{1,4}/g, (four) => Number.parseInt(four.padEnd(4, "0"), 2).toString(16));
}

export function saveDotText(name: string, dot: string): void {
  save(`${name}.dot`, new Blob([dot], { type: "text/vnd.graphviz" }));
}

export async function saveDot(name: string): Promise<void> {
  const levels = await levelsOf(view.value);
  const opened = packOpenBoxes(await levels.picture(askedOpen.value)) || "0";
  saveDotText(name, (await request("dot", { ...levels.query, opened })).dot);
}
