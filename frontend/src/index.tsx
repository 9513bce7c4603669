import "./theme.css";
import "./components/components.css";
import { render as mount } from "preact";
import { address, amend, followLinks } from "./data/address";
import { forgetLeftOut } from "./data/entries";
import { followTheme, host, onReload } from "./data/host";
import { firstAddress, offline, unpack } from "./data/offline";
import { followFailures, refreshRuns } from "./data/runs";
import { startWorker } from "./graph/arrange";
import { prefetchPictures } from "./graph/panel";
import { App } from "./shell/app";
import { keepFocus } from "./shell/focus";

/** TensorBoard calls this in the tab's frame. */
export function render(): void {
  refreshRuns();
  startWorker();
  prefetchPictures();
  document.head.appendChild(document.createElement("style")).textContent = STYLES;
  followTheme();
  followLinks();
  host.addEventListener("hashchange", forgetLeftOut); // it was about the last link
  followFailures();
  keepFocus();
  onReload(refreshRuns);
  mount(<App />, document.body.appendChild(document.createElement("div")));
}

async function openReport(): Promise<void> {
  await unpack();
  if (!Object.keys(address.peek()).length) amend(firstAddress());
  render();
}

if (offline) openReport();
