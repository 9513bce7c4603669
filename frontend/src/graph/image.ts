// The current picture as a file that stands alone.
import { save } from "../save";

const STYLED = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray"];
const TEXT_STYLED = [...STYLED, "font-family", "font-size", "font-weight"];
const MARGIN = 16;
// Browsers give an empty image for a canvas beyond these.
const MAX_SIDE = 16_384;
const MAX_PIXELS = 2 ** 26;
// biome-ignore lint/suspicious/noControlCharactersInRegex: XML cannot hold these, and a name can
const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

function standalone(): { file: Blob; width: number; height: number } {
  const drawing = document.querySelector(".picture > g") as SVGGElement;
  const copy = drawing.cloneNode(true) as SVGGElement;
  for (const moved of [copy, ...copy.querySelectorAll(".words")]) moved.removeAttribute("transform");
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
  const bounds = drawing.getBBox();
  const [x, y] = [bounds.x - MARGIN, bounds.y - MARGIN];
  const [width, height] = [bounds.width, bounds.height].map((side) => Math.ceil(side) + 2 * MARGIN);
  const background = getComputedStyle(drawing.parentElement as Element).backgroundColor;
  const text = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="${x} ${y} ${width} ${height}">
<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${background}"/>
${new XMLSerializer().serializeToString(copy).replace(NOT_XML, "\ufffd")}</svg>`;
  return { file: new Blob([text], { type: "image/svg+xml" }), width, height };
}

export async function saveSvg(name: string): Promise<void> {
  save(`${name}.svg`, standalone().file);
}

export async function savePng(name: string): Promise<void> {
  const { file, width, height } = standalone();
  const image = new Image();
  image.src = URL.createObjectURL(file);
  await image.decode();
  const scale = Math.min(2, MAX_SIDE / Math.max(width, height), Math.sqrt(MAX_PIXELS / width / height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.floor(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  save(`${name}.png`, await canvas.convertToBlob());
}
