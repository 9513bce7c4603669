// The tab in TensorBoard, and in an offline report.
import "./theme.css";
import "./components/components.css";
import { render as mount } from "preact";
import { address, amend } from "./data/address";
import { followTheme, onReload } from "./data/host";
import { firstAddress, offline, unpack } from "./data/offline";
import { refreshRuns } from "./data/runs";
import { App } from "./shell/app";
import { EmptyLogdir } from "./shell/empty";
import { startTab } from "./tab";

function show(layoutWorkerUrl: string): void {
  refreshRuns();
  startTab(layoutWorkerUrl);
  document.head.appendChild(document.createElement("style")).textContent = STYLES;
  followTheme();
  onReload(refreshRuns);
  mount(<App whenEmpty={<EmptyLogdir />} />, document.body.appendChild(document.createElement("div")));
}

/** TensorBoard calls this in the tab's frame. */
export function render(): void {
  show("static/worker.js");
}

async function openReport(): Promise<void> {
  const layoutWorker = await unpack();
  if (!Object.keys(address.peek()).length) amend(firstAddress());
  show(URL.createObjectURL(layoutWorker));
}

if (offline) openReport();
