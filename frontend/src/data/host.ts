// What the tab asks of the page around it. Jupyter wraps TensorBoard once more, so `top` is off limits.

function findHost(): Window {
  try {
    return window.frameElement ? window.parent : window;
  } catch {
    return window;
  }
}

/** TensorBoard's window, or our own when the tab or an export is opened alone. */
export const host = findHost();

export function followTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const dark = host === window ? system.matches : host.document.body.classList.contains("dark-mode");
    document.documentElement.classList.toggle("dark", dark);
  };
  apply();
  system.addEventListener("change", apply);
  new MutationObserver(apply).observe(host.document.body, { attributeFilter: ["class"] });
}

/** TensorBoard calls its frame's `reload` on the reload button and on automatic reloads. */
export function onReload(reload: () => void): void {
  if (window.frameElement) Object.assign(window.frameElement, { reload });
}
