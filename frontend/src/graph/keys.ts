// The graph from the keyboard.
import { go } from "../data/address";
import type { Camera } from "./camera";
import type { Drawn, Picture } from "./levels";
import { toggle } from "./state";

const DIRECTIONS: Record<string, [dx: number, dy: number]> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};
const PAN_STEP = 120;
export const ZOOM_STEP = 1.3;

export const SHORTCUTS: [keys: string, action: string][] = [
  ["Double click, Enter", "Open or close a box"],
  ["Arrows", "Select the next box"],
  ["Esc", "Close the box around it"],
  ["Drag, Shift+arrows", "Pan"],
  ["Shift+wheel", "Scroll"],
  ["Wheel, + and −", "Zoom"],
  ["F", "Fit"],
  ["/, Ctrl+F", "Search"],
];

/** Up and Down go in reading order, so that they reach every box. */
function nextInReadingOrder({ drawn }: Picture, from: Drawn, dy: number): Drawn | undefined {
  const boxes = [...drawn.values()].sort((one, other) => one.y - other.y || one.x - other.x);
  return boxes[boxes.indexOf(from) + dy];
}

function nextAcross({ drawn }: Picture, from: Drawn, dx: number): Drawn | undefined {
  let best: { box: Drawn; distance: number } | undefined;
  for (const box of drawn.values()) {
    const ahead = dx * (box.x + box.width / 2 - from.x - from.width / 2);
    const distance = ahead + 20 * Math.abs(box.y - from.y);
    if (ahead > 1 && (!best || distance < best.distance)) best = { box, distance };
  }
  return best?.box;
}

function nextBox(picture: Picture, from: Drawn, [dx, dy]: [number, number]): Drawn | undefined {
  return dx ? nextAcross(picture, from, dx) : nextInReadingOrder(picture, from, dy);
}

interface Stage {
  camera: Camera;
  picture: Picture;
  current: Drawn | undefined;
}

function step({ camera, picture, current }: Stage, direction: [number, number]): void {
  const next = current
    ? nextBox(picture, current, direction)
    : [...picture.drawn.values()].find((box) => camera.sees(box));
  if (!next) return;
  go({ selected: next.box.id });
  camera.include(next);
}

function leave({ picture, current }: Stage): void {
  const around = current?.inner ? current : current?.parent;
  if (around) toggle(picture, around);
  else go({ selected: undefined });
}

/** Returns whether the key was one of ours. */
export function handleKey({ key, shiftKey }: KeyboardEvent, stage: Stage): boolean {
  const { camera, picture, current } = stage;
  const direction = DIRECTIONS[key];
  if (direction && shiftKey) camera.panBy(-direction[0] * PAN_STEP, -direction[1] * PAN_STEP);
  else if (direction) step(stage, direction);
  else if ((key === "Enter" || key === " ") && current) toggle(picture, current);
  else if (key === "Escape") leave(stage);
  else if (key === "+" || key === "=") camera.zoomBy(ZOOM_STEP);
  else if (key === "-") camera.zoomBy(1 / ZOOM_STEP);
  else if (key.toLowerCase() === "f") camera.fit(picture);
  else return false;
  return true;
}
