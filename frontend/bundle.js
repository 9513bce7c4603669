// What the wheel's build and the static page's share.
import { mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { asText, noticesOf, packagesIn } from "./licences.js";

export const BUNDLING = { bundle: true, minify: true, target: "es2022", logLevel: "warning", metafile: true };

/** Writes the tab's two scripts. The styles ride in index.js, which saves a round trip. */
export async function bundleTab(outdir) {
  const shared = { ...BUNDLING, outdir, write: false, legalComments: "none" };
  const page = await build({ ...shared, entryPoints: ["src/index.tsx"], format: "esm" });
  const worker = await build({ ...shared, entryPoints: ["src/graph/worker.ts"], format: "iife" });
  const styles = `const STYLES=${JSON.stringify(output(page, ".css"))};`;
  mkdirSync(outdir, { recursive: true });
  // index.js has the worker's notices too, since an offline report holds the worker only in compressed form.
  writeFileSync(`${outdir}/index.js`, styles + output(page, ".js") + licenceComment([page, worker]));
  writeFileSync(`${outdir}/worker.js`, output(worker, ".js") + licenceComment([worker]));
  return [page, worker];
}

function output(bundle, suffix) {
  return bundle.outputFiles.find((file) => file.path.endsWith(suffix)).text;
}

/** Inside a script, the notices go wherever a copy of it goes. */
function licenceComment(bundles) {
  const notices = asText(noticesOf(packagesIn(bundles)));
  const text = `The TF-TRT tab includes these packages, each under its own licence.\n\n${notices}`;
  return `${text.trim().replace(/^/gm, "// ")}\n`;
}
