import "./theme.css";
import "./components/components.css";
import { render as mount } from "preact";
import { followLinks } from "./data/address";
import { followTheme, onReload } from "./data/host";
import { offline, unpack } from "./data/offline";
import { refreshRuns } from "./data/runs";
import { startWorker } from "./graph/arrange";
import { prefetchPictures } from "./graph/panel";
import { App } from "./shell/app";

/** TensorBoard calls this in the tab's frame. */
export function render(): void {
  refreshRuns();
  startWorker();
  prefetchPictures();
  document.head.appendChild(document.createElement("style")).textContent = STYLES;
  followTheme();
  followLinks();
  onReload(refreshRuns);
  mount(<App />, document.body.appendChild(document.createElement("div")));
}

if (offline) unpack().then(render);
