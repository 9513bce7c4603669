// The sizes of boxes, and of the text in them.
import type { BoxJson } from "../data/generated";

export const HEADER_HEIGHT = 44;
export const TEXT_INSET = 11;
export const BUTTON_WIDTH = 26;
const SIGN_WIDTH = 24;
const MAX_DETAIL_WIDTH = { group: 270, op: 170 };
const MAX_LABEL_WIDTH = 300;

const FAMILY = "Roboto, Noto, system-ui, sans-serif";
export const LABEL_FONT = `500 13px ${FAMILY}`;
export const DETAIL_FONT = `11px ${FAMILY}`;

const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

export function textWidth(text: string, font: string): number {
  context.font = font;
  return context.measureText(text).width;
}

/** Cuts from the middle, since names differ at both ends. */
export function shorten(text: string, font: string, room: number): string {
  const width = textWidth(text, font);
  if (width <= room + 1) return text;
  const keep = Math.max(1, Math.floor((text.length * room) / width / 2) - 1);
  return `${text.slice(0, keep)}…${text.slice(-keep)}`;
}

/** Where a box's text starts. A loop has its sign before that. */
export function textStart(box: BoxJson): number {
  return TEXT_INSET + (box.kind === "loop" ? SIGN_WIDTH : 0);
}

export function textRoom(box: BoxJson, width: number): number {
  return width - textStart(box) - TEXT_INSET - (box.children ? BUTTON_WIDTH : 0);
}

export function closedSize(box: BoxJson): [width: number, height: number] {
  const label = Math.min(textWidth(box.label, LABEL_FONT), MAX_LABEL_WIDTH);
  const detail = Math.min(
    textWidth(box.detail, DETAIL_FONT),
    MAX_DETAIL_WIDTH[box.children ? "group" : "op"],
  );
  return [Math.ceil(Math.max(label, detail, box.children ? 170 : 70) - textRoom(box, 0)), HEADER_HEIGHT];
}
