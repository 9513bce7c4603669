// The static page: the tab, with its Python in a worker.
import "../theme.css";
import "../components/components.css";
import "./site.css";
import "./requirements";
import { render as mount } from "preact";
import { followTheme } from "../data/host";
import { sendThrough } from "../data/request";
import { startTab } from "../tab";
import { followInputs } from "./inputs";
import { Choices, Viewer } from "./screens";
import { askPython, runtime } from "./session";

sendThrough(askPython);
runtime.then(
  (parts) => startTab(URL.createObjectURL(parts["layout.js"])),
  () => {}, // the page shows why
);
followTheme();
followInputs();
mount(<Choices />, document.getElementById("choices") as Element);
mount(<Viewer />, document.body.appendChild(document.createElement("div")));
document.documentElement.classList.add("started");
