// Keeps the keyboard's place when the control that had it goes away.

/** Where the keyboard rests: on the picture or, while another panel is open, on that panel's tab. */
export function focusHome(): void {
  const picture = document.querySelector<SVGElement>(".graph-panel:not([hidden]) .picture");
  (picture ?? document.querySelector<HTMLElement>("[role=tab][aria-selected=true]"))?.focus();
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
    if (last && !canHaveFocus(last) && document.hasFocus()) focusHome();
  });
  watcher.observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });
}
