// Pan and zoom, and the moves that keep the user's place as the picture changes.
import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import type { Rect } from "./layout";
import type { Drawn, Picture } from "./levels";
import { HEADER_HEIGHT } from "./measure";
import type { Point } from "./worker";

const MARGIN = 24;
export const LEGIBLE = 0.7;

export class Camera {
  private readonly zoom = zoom<SVGSVGElement, unknown>().scaleExtent([0.001, 3]).clickDistance(4);

  constructor(
    private readonly svg: SVGSVGElement,
    onMove: () => void,
    onRest: () => void,
  ) {
    this.zoom
      .extent(() => [
        [0, 0],
        [svg.clientWidth, svg.clientHeight],
      ])
      .filter((event) => !event.button && !(event.type === "wheel" && event.shiftKey))
      .on("zoom", ({ transform }) => svg.firstElementChild?.setAttribute("transform", transform))
      .on("zoom.move", onMove)
      .on("end", onRest);
    select(svg).call(this.zoom).on("dblclick.zoom", null);
    svg.addEventListener("wheel", (event) => event.shiftKey && this.panBy(0, -event.deltaY - event.deltaX));
  }

  private get scale(): number {
    return zoomTransform(this.svg).k;
  }

  /** Puts a point of the picture at a point of the screen. */
  private place(point: Point, screen: Point, scale: number): void {
    const transform = zoomIdentity.translate(screen.x, screen.y).scale(scale).translate(-point.x, -point.y);
    this.zoom.transform(select(this.svg), transform);
  }

  private scaleToFit({ width, height }: { width: number; height: number }): number {
    const { clientWidth, clientHeight } = this.svg;
    return Math.max(0.001, Math.min(1, (clientWidth - MARGIN) / width, (clientHeight - MARGIN) / height));
  }

  private onScreen({ x, y, width, height }: Rect): Rect {
    const [left, top] = zoomTransform(this.svg).apply([x, y]);
    return { x: left, y: top, width: width * this.scale, height: height * this.scale };
  }

  /** The picture's x at the screen's left edge. */
  get left(): number {
    return zoomTransform(this.svg).invertX(0);
  }

  sees(rect: Rect): boolean {
    const { x, y, width, height } = this.onScreen(rect);
    return x + width > 0 && y + height > 0 && x < this.svg.clientWidth && y < this.svg.clientHeight;
  }

  zoomBy(factor: number): void {
    this.zoom.scaleBy(select(this.svg), factor);
  }

  panBy(dx: number, dy: number): void {
    this.zoom.translateBy(select(this.svg), dx / this.scale, dy / this.scale);
  }

  fit({ root }: Picture): void {
    const middle = { x: this.svg.clientWidth / 2, y: this.svg.clientHeight / 2 };
    this.place({ x: root.width / 2, y: root.height / 2 }, middle, this.scaleToFit(root));
  }

  /** Shows the whole picture if that is legible, or else its beginning. */
  start({ root, drawn }: Picture): void {
    const whole = this.scaleToFit(root);
    const scale = whole >= LEGIBLE ? whole : Math.max(LEGIBLE, this.scaleToFit({ ...root, height: 1 }));
    const closed = [...drawn.values()].filter(({ inner }) => !inner);
    const first = closed.find(({ box }) => box.kind === "input") ?? closed[0];
    const fits = root.width * scale <= this.svg.clientWidth;
    const x = fits || !first ? root.width / 2 : first.x + first.width / 2;
    const y = fits || !first ? 0 : Math.max(0, first.y - 3 * HEADER_HEIGHT);
    this.place({ x, y }, { x: this.svg.clientWidth / 2, y: 0 }, scale);
  }

  /** Shows a box at a legible size, with as much around it as fits. A closed box goes halfway down. */
  center(target: Drawn, { root }: Picture): void {
    const scale = this.scale < LEGIBLE ? 1 : this.scale;
    const fits = ({ width }: { width: number }) => width * scale <= this.svg.clientWidth;
    let around = target;
    while (around.parent && fits(around.parent)) around = around.parent;
    const x = fits(root) ? root.width / 2 : fits(around) ? around.x + around.width / 2 : entrance(target).x;
    const y = target.inner ? MARGIN : (this.svg.clientHeight - HEADER_HEIGHT * scale) / 2;
    this.place({ x, y: target.y }, { x: this.svg.clientWidth / 2, y }, scale);
  }

  /** Pans no further than it takes to see a box, or the top of one that is too tall. */
  include(target: Drawn): void {
    const { x, y, width, height } = this.onScreen(target);
    const { clientWidth, clientHeight } = this.svg;
    const nudge = (start: number, length: number, room: number) =>
      Math.max(MARGIN - start, Math.min(0, room - MARGIN - start - length));
    const tooWide = width > clientWidth - MARGIN;
    const dx = tooWide
      ? clientWidth / 2 - zoomTransform(this.svg).applyX(entrance(target).x)
      : nudge(x, width, clientWidth);
    this.panBy(dx, nudge(y, Math.min(height, clientHeight * 0.75), clientHeight));
  }

  /** Keeps a box where it was on the screen, after a new layout has moved it. */
  follow(before: Rect, after: Rect): void {
    const { x, y, width } = this.onScreen(before);
    const roomy = Math.max(LEGIBLE, this.scaleToFit({ ...after, height: 1 }));
    const scale = after.width > before.width ? Math.min(this.scale, roomy) : this.scale;
    this.place({ x: after.x + after.width / 2, y: after.y }, { x: x + width / 2, y }, scale);
  }
}

const NARROW = 900;

/** The middle of a box's top edge or, in a very wide one, the spot above its first box. */
function entrance({ x, y, width, inner }: Drawn): Point {
  const first = width > NARROW ? inner?.boxes[0] : undefined;
  return { x: x + (first ? first.x + first.width / 2 : width / 2), y };
}
