import { bundleTab } from "./bundle.js";

await bundleTab("../tftrt_board/static");
