"""How long opening a box and searching take, and the longest that the page is unresponsive."""

import statistics
from pathlib import Path
from typing import Dict, Iterator

from benchmarks.speed import inputs
from benchmarks.speed.first_picture import ENGINE, TAB
from benchmarks.speed.servers import new_page, tensorboard

_CASES = ("tf2.13-bert96", "tf1.15-ssd")

# Goes down through the graph: opens the first, the middle and the last closed box that has just appeared,
# one of each kind at least, and closes each again.
_SESSION = """async () => {
  const times = { open: [], search: [], freeze: [0] };
  new PerformanceObserver((list) => times.freeze.push(...list.getEntries().map((task) => task.duration)))
    .observe({ type: "longtask" });
  const frame = () => new Promise(requestAnimationFrame);
  const timed = async (act, isDone) => {
    const start = performance.now();
    act();
    do await frame(); while (!isDone() && performance.now() - start < 10000);
    const took = performance.now() - start;
    await new Promise((resolve) => setTimeout(resolve, 300));
    return took;
  };
  const box = (id) => document.querySelector(`[data-box="${CSS.escape(id)}"]`);
  const closed = () => [...document.querySelectorAll("[data-open=false]")].map((el) => ({ ...el.dataset }));
  const toggle = (id, open) => timed(
    () => box(id).dispatchEvent(new MouseEvent("dblclick", { bubbles: true })),
    () => box(id)?.dataset.open === open,
  );
  const descend = async (boxes) => {
    const ofEachKind = [...new Map(boxes.map((each) => [each.kind, each])).values()];
    for (const { box: id } of new Set([boxes[0], boxes[boxes.length >> 1], ...ofEachKind].filter(Boolean))) {
      if (times.open.length >= 30 || !box(id)) return;
      const before = new Set(closed().map((each) => each.box));
      times.open.push(await toggle(id, "true"));
      await descend(closed().filter((each) => !before.has(each.box)));
      await toggle(id, "false");
    }
  };
  await descend(closed());
  const input = document.querySelector("[aria-label=Search]");
  const hits = () => document.querySelector("[aria-label=Matches]")?.parentNode.textContent;
  input.focus();
  for (const text of ["TRT", "e", "Gather", "(Mul|Shape)_?\\\\d*$"]) {
    const before = hits();
    const type = () => Object.assign(input, { value: text }).dispatchEvent(new InputEvent("input"));
    times.search.push(await timed(type, () => hits() && hits() !== before));
  }
  return Object.fromEntries(Object.entries(times).map(([key, each]) => [key, Math.max(...each) / 1000]));
}"""


def _slowest(model: Path, view: str) -> Dict[str, float]:
    with tensorboard(model.parent) as url, new_page() as page:
        page.goto(f"{url}{TAB}#tftrt&p.tftrt.view={view}")
        page.locator(ENGINE if view == "segments" else "[data-box]").first.wait_for()
        page.locator(".first-finding .icon").wait_for()
        return page.evaluate(_SESSION)


def measure(corpus: Path, work: Path) -> Iterator[str]:
    for case in _CASES:
        model = inputs.with_weights(corpus / case, work)
        for view in ("segments", "layers"):
            runs = [_slowest(model, view) for _ in range(3)]
            medians = ", ".join(
                f"{key} {statistics.median(run[key] for run in runs):.2f} s" for key in runs[0]
            )
            yield f"{case}, {view}, the slowest: {medians}"
