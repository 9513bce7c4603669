// The current picture as Graphviz DOT, which the server writes.
import { ask } from "../data/api";
import { levelsOf, type Picture } from "./levels";
import { askedOpen, view } from "./state";

/** Which boxes are open, as hex digits for `unpack_open_boxes` in views/reports/dot/picture.py. */
function packOpenBoxes({ drawn }: Picture): string {
  const groups = [...drawn.values()].filter(({ box }) => box.children);
  groups.sort((a, b) => a.box.start - b.box.start); // stable, so a box stays before those inside it
  const bits = groups.map(({ inner }) => (inner ? "1" : "0")).join("");
  return bits.replace(/.{1,4}/g, (four) => Number.parseInt(four.padEnd(4, "0"), 2).toString(16));
}

export function dotFile(dot: string): Blob {
  return new Blob([dot], { type: "text/vnd.graphviz" });
}

export async function asDot(): Promise<Blob> {
  const levels = await levelsOf(view.value);
  const opened = packOpenBoxes(await levels.picture(askedOpen.value)) || "0";
  return dotFile((await ask("dot", { view: levels.view, opened })).dot);
}
