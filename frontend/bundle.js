// What the wheel's build and the static page's share.
import { mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

export const BUNDLING = { bundle: true, minify: true, target: "es2022", logLevel: "warning", metafile: true };

/** Writes the tab's two scripts. The styles ride in index.js, which saves a round trip. */
export async function bundleTab(outdir) {
  const shared = { ...BUNDLING, outdir };
  const page = await build({ ...shared, entryPoints: ["src/index.tsx"], format: "esm", write: false });
  const output = (suffix) => page.outputFiles.find((file) => file.path.endsWith(suffix)).text;
  mkdirSync(outdir, { recursive: true });
  writeFileSync(`${outdir}/index.js`, `const STYLES=${JSON.stringify(output(".css"))};${output(".js")}`);
  const worker = await build({ ...shared, entryPoints: { worker: "src/graph/worker.ts" }, format: "iife" });
  return [page, worker];
}
