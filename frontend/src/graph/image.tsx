// The current picture as a file that stands alone.
import { render } from "preact";
import type { SummaryJson } from "../data/generated";
import { integer } from "../format";
import { LEGIBLE } from "./camera";
import { captionOf } from "./caption";

const STYLED = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray"];
const TEXT_STYLED = [...STYLED, "font-family", "font-size", "font-weight"];
const MARGIN = 16;
const LEAST_WIDTH = 480;
// Browsers give an empty image for a canvas beyond these.
const MAX_SIDE = 16_384;
const MAX_PIXELS = 2 ** 26;
// biome-ignore lint/suspicious/noControlCharactersInRegex: XML cannot hold these, and a name can
const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

function styledCopy(drawing: SVGGElement): SVGGElement {
  const copy = drawing.cloneNode(true) as SVGGElement;
  for (const moved of copy.querySelectorAll(".words")) moved.removeAttribute("transform");
  const shapes = (root: Element) => root.querySelectorAll("rect, path, circle, text");
  const copies = shapes(copy);
  shapes(drawing).forEach((shape, index) => {
    const style = getComputedStyle(shape);
    const properties = shape.tagName === "text" ? TEXT_STYLED : STYLED;
    copies[index].setAttribute(
      "style",
      properties.map((name) => `${name}:${style.getPropertyValue(name)}`).join(";"),
    );
  });
  return copy;
}

function standalone(summary: SummaryJson): { file: Blob; width: number; height: number } {
  const drawing = document.querySelector<SVGGElement>(".picture > g");
  if (!drawing) throw new Error("There is no picture to save yet.");
  const bounds = drawing.getBBox();
  const caption = captionOf(summary, Math.max(bounds.width, LEAST_WIDTH));
  const top = caption.height + 2 * MARGIN;
  const width = Math.ceil(Math.max(bounds.width, caption.width)) + 2 * MARGIN;
  const height = Math.ceil(top + bounds.height) + MARGIN;
  const background = getComputedStyle(drawing.parentElement as Element).backgroundColor;
  const holder = document.createElement("div");
  render(
    <svg width={width} height={height} viewBox={`0 0 ${width} ${height}`}>
      <title>{summary.title}</title>
      <rect width={width} height={height} fill={background} />
      <g transform={`translate(${MARGIN} ${MARGIN})`}>{caption.drawing}</g>
    </svg>,
    holder,
  );
  const copy = styledCopy(drawing);
  copy.setAttribute("transform", `translate(${(width - bounds.width) / 2 - bounds.x} ${top - bounds.y})`);
  const svg = holder.firstElementChild as Element;
  svg.append(copy);
  const text = new XMLSerializer().serializeToString(svg).replace(NOT_XML, "\ufffd");
  return { file: new Blob([text], { type: "image/svg+xml" }), width, height };
}

export function asSvg(summary: SummaryJson): Blob {
  return standalone(summary).file;
}

export async function asPng(summary: SummaryJson): Promise<Blob> {
  const { file, width, height } = standalone(summary);
  const scale = Math.min(2, MAX_SIDE / Math.max(width, height), Math.sqrt(MAX_PIXELS / width / height));
  if (scale < LEGIBLE) {
    const size = `${integer(width)} × ${integer(height)} pixels`;
    throw new Error(
      `At ${size}, this is too large for a PNG that can be read. Save it as SVG, or close some boxes.`,
    );
  }
  const image = new Image();
  image.src = URL.createObjectURL(file);
  await image.decode();
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.floor(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
