// The picture on a surface that pans, zooms, selects and opens.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../components/buttons";
import { go } from "../data/address";
import { Camera } from "./camera";
import { Drawing, type Dressing } from "./drawing";
import { handleKey, ZOOM_STEP } from "./keys";
import type { Drawn, Picture } from "./levels";
import { destination } from "./navigate";
import { inView, toggle } from "./state";

/** Whether an element has a size to fit to. It has none on a hidden TensorBoard tab or panel. */
function useHasSize(element: { current: Element | null }): boolean {
  const [hasSize, setHasSize] = useState(false);
  useLayoutEffect(() => {
    const measure = () => setHasSize(Boolean(element.current?.clientHeight));
    const observer = new ResizeObserver(measure);
    observer.observe(element.current as Element);
    measure();
    return () => observer.disconnect();
  }, []);
  return hasSize;
}

/** Moves the camera so that the user keeps their place in a new picture. */
function keepPlace(
  camera: Camera,
  before: Picture | undefined,
  after: Picture,
  focus: string | undefined,
): void {
  const focused = after.drawn.get(focus ?? "");
  if (before?.levels.view !== after.levels.view || before.levels.query.run !== after.levels.query.run) {
    camera.start(after);
    if (focused && !camera.sees({ ...focused, height: 1 })) camera.center(focused, after);
    return;
  }
  const wasSeen = ({ box }: Drawn) => {
    const old = before.drawn.get(box.id);
    return old && camera.sees(old);
  };
  const anchor = focused && wasSeen(focused) ? focused : [...after.drawn.values()].find(wasSeen);
  const old = before.drawn.get(anchor?.box.id ?? "");
  if (!anchor || !old) {
    camera.start(after);
    return;
  }
  camera.follow(old, anchor);
  if (old.height !== anchor.height) camera.include(anchor);
}

const TITLE_ROOM = 340;

/** Slides an open box's title along its bar, when the bar's left end is off the screen. */
function keepTitlesInView({ left }: Camera, { drawn }: Picture, svg: Element): void {
  for (const bar of svg.querySelectorAll<SVGElement>("[data-open=true]")) {
    const { x = 0, width = 0 } = drawn.get(bar.dataset.box ?? "") ?? {};
    if (width <= TITLE_ROOM) continue;
    const shift = Math.max(0, Math.min(left - x, width - TITLE_ROOM));
    bar.querySelector(".words")?.setAttribute("transform", `translate(${shift})`);
  }
}

function noteWhatIsInView(camera: Camera, { drawn }: Picture): void {
  inView.value = [...drawn.values()].filter((box) => !box.inner && camera.sees(box)).map(({ box }) => box);
}

function useCamera(svg: { current: SVGSVGElement | null }, picture: Picture, focus: string | undefined) {
  const camera = useRef<Camera>(null);
  const framed = useRef<Picture>(null);
  const hasSize = useHasSize(svg);
  const target = picture.drawn.get(destination.value ?? "");
  useLayoutEffect(() => {
    if (!hasSize) return;
    const element = svg.current as SVGSVGElement;
    const report = (task: (camera: Camera, picture: Picture, svg: Element) => void) => () =>
      camera.current && framed.current && task(camera.current, framed.current, element);
    camera.current ??= new Camera(element, report(keepTitlesInView), report(noteWhatIsInView));
    const before = framed.current ?? undefined;
    framed.current = picture;
    if (before !== picture) keepPlace(camera.current, before, picture, focus);
    if (target) {
      camera.current.center(target, picture);
      destination.value = null;
    }
  }, [picture, hasSize, target]);
  return camera;
}

export function Canvas({ picture, dressing }: { picture: Picture; dressing: Dressing }) {
  const svg = useRef<SVGSVGElement>(null);
  const camera = useCamera(svg, picture, dressing.selected);
  const toggledByClick = useRef(false);

  const boxAt = ({ target }: Event) => {
    const { box, frame } = (target as Element).closest<SVGElement>("[data-box], [data-frame]")?.dataset ?? {};
    return picture.drawn.get(box ?? frame ?? "");
  };
  const onOpener = ({ target }: Event) => (target as Element).closest(".opener") !== null;
  const onClick = (event: MouseEvent) => {
    const drawn = boxAt(event);
    if (event.detail > 1) return;
    toggledByClick.current = onOpener(event);
    if (drawn && toggledByClick.current) toggle(picture, drawn);
    else go({ selected: drawn?.box.id });
  };
  const onDblClick = (event: MouseEvent) => {
    const drawn = boxAt(event);
    if (drawn && !toggledByClick.current) toggle(picture, drawn);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!camera.current || event.ctrlKey || event.metaKey || event.altKey) return;
    const current = picture.drawn.get(dressing.selected ?? "");
    if (handleKey(event, { camera: camera.current, picture, current })) event.preventDefault();
  };

  return (
    <div class="canvas">
      <svg
        ref={svg}
        class="picture"
        role="application"
        aria-label="Graph"
        tabindex={0}
        onPointerDown={() => svg.current?.focus({ focusVisible: false })}
        {...{ onClick, onDblClick, onKeyDown }}
      >
        <g>
          <Drawing layout={picture.root} dressing={dressing} />
        </g>
      </svg>
      <div class="zoom">
        <Button icon="plus" title="Zoom in (+)" onClick={() => camera.current?.zoomBy(ZOOM_STEP)} />
        <Button icon="minus" title="Zoom out (−)" onClick={() => camera.current?.zoomBy(1 / ZOOM_STEP)} />
        <Button icon="fit" title="Fit (F)" onClick={() => camera.current?.fit(picture)} />
      </div>
    </div>
  );
}
