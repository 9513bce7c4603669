// Bundles the tab into tftrt_board/static/. The styles ride in index.js, which saves a round trip.
import { mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../tftrt_board/static";
const shared = { bundle: true, minify: true, target: "es2022", outdir, logLevel: "warning" };

const page = await build({ ...shared, entryPoints: ["src/index.tsx"], format: "esm", write: false });
const output = (suffix) => page.outputFiles.find((file) => file.path.endsWith(suffix)).text;
mkdirSync(outdir, { recursive: true });
writeFileSync(`${outdir}/index.js`, `const STYLES=${JSON.stringify(output(".css"))};${output(".js")}`);

await build({ ...shared, entryPoints: { worker: "src/graph/worker.ts" }, format: "iife" });
