// Starts the tab, wherever it is shown.
import { followLinks } from "./data/address";
import { forgetLeftOut } from "./data/entries";
import { host } from "./data/host";
import { followFailures } from "./data/runs";
import { startWorker } from "./graph/arrange";
import { prefetchPictures } from "./graph/panel";
import { keepFocus } from "./shell/focus";

export function startTab(layoutWorkerUrl: string): void {
  startWorker(layoutWorkerUrl);
  prefetchPictures();
  followLinks();
  host.addEventListener("hashchange", forgetLeftOut); // the warning was about the last link
  followFailures();
  keepFocus();
}
