// Keeps the keyboard's place when the control that had it goes away.

const GRAPH_PANEL = ".graph-panel:not([hidden])";

/** The tab that holds the focus only until the picture is drawn. */
let standIn: Element | null = null;

/** Where the keyboard rests: on the picture or, while another panel is open, on that panel's tab. */
export function focusHome(): void {
  const picture = document.querySelector<SVGElement>(`${GRAPH_PANEL} .picture`);
  const tab = document.querySelector<HTMLElement>("[role=tab][aria-selected=true]");
  (picture ?? tab)?.focus();
  standIn = !picture && document.querySelector(GRAPH_PANEL) ? tab : null;
}

export function canHaveFocus(element: Element): boolean {
  return element.isConnected && element.matches(":not(:disabled, [hidden] *)");
}

export function keepFocus(): void {
  let last: Element | null = null;
  addEventListener("focusin", ({ target }) => (last = target as Element));
  // A click on plain text gives the focus up on purpose.
  addEventListener("pointerdown", ({ target }) => {
    if (!last?.contains(target as Element)) last = null;
  });
  const watcher = new MutationObserver(() => {
    if (last && (!canHaveFocus(last) || last === standIn) && document.hasFocus()) focusHome();
  });
  watcher.observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });
}
