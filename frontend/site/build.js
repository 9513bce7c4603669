// Writes the static page. tools/build_site.sh calls this with a folder that has the wheels, and the target.
import { copyFileSync, cpSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { loadPyodide } from "pyodide";
import { BUNDLING, bundleTab } from "../bundle.js";
import { writeLicences } from "./licences.js";

const [wheels, target] = process.argv.slice(2);
// The page lists the files that it finds here, so none may be left over from an earlier build.
const site = join(wheels, "site");
const [runtime, scripts, repository] = [join(site, "runtime"), join(wheels, "static"), resolve("..")];

async function startPython() {
  // The hash's seed decides the order of some constants in bytecode.
  const python = await loadPyodide({ env: { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" } });
  for (const [name, root] of Object.entries({ repository, wheels })) {
    python.FS.mkdir(`/${name}`);
    python.FS.mount(python.FS.filesystems.NODEFS, { root }, `/${name}`);
  }
  python.registerJsModule("javascript", {}); // the worker fills it
  python.pyimport("sys").path.append("/repository/frontend/site");
  return python;
}

async function writeRuntime(python) {
  mkdirSync(runtime, { recursive: true });
  const tab = await bundleTab(scripts);
  copyFileSync(join(scripts, "worker.js"), join(runtime, "layout.js"));
  copyFileSync("node_modules/pyodide/pyodide.asm.wasm", join(runtime, "pyodide.asm.wasm"));
  const archives = python.pyimport("pack").pack("/repository", "/wheels", "/wheels/static");
  for (const [name, content] of Object.entries(archives.toJs())) writeFileSync(join(runtime, name), content);
  const worker = await build({
    ...BUNDLING,
    entryPoints: ["src/site/worker/main.ts"],
    outfile: join(runtime, "python.js"),
    format: "esm",
    external: ["node:*", "ws"], // Pyodide asks for these only in Node.js
  });
  return [...tab, worker];
}

/** By path. */
function sizesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).sort();
  const files = paths.map((path) => [path, statSync(join(folder, path))]).filter(([, each]) => each.isFile());
  return Object.fromEntries(files.map(([path, { size }]) => [path, size]));
}

function writePage() {
  copyFileSync("site/index.html", join(site, "index.html"));
  cpSync(join(repository, "demo_logs"), join(site, "demo"), { recursive: true });
  return build({
    ...BUNDLING,
    entryPoints: { page: "src/site/main.tsx" },
    outdir: site,
    define: {
      RUNTIME_SIZES: JSON.stringify(sizesIn(runtime)),
      DEMO_PATHS: JSON.stringify(Object.keys(sizesIn(join(site, "demo")))),
    },
  });
}

const python = await startPython();
const bundles = [...(await writeRuntime(python)), await writePage()];
writeLicences(join(site, "licences.txt"), bundles, python);
cpSync(site, target, { recursive: true });
