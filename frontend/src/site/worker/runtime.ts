// Starts Pyodide from what the page has downloaded.
import { buf as crc32c } from "crc-32/crc32c";
import { type Lockfile, loadPyodide, type PyodideAPI } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { RE2JS } from "re2js";
import lockFile from "../../../node_modules/pyodide/pyodide-lock.json";
import type { Runtime, RuntimePart } from "../messages";

/** For the modules in site/python that stand in for compiled ones. */
const JAVASCRIPT = {
  crc32c: (data: { toJs(): Uint8Array }, seed: number) => crc32c(data.toJs(), seed) >>> 0,
  compile_pattern: (text: string, isCaseSensitive: boolean) => {
    const pattern = RE2JS.compile(text, isCaseSensitive ? 0 : RE2JS.CASE_INSENSITIVE);
    return (name: string) => pattern.matcher(name).find();
  },
  compile_set: (...texts: string[]) => {
    const [any, ...each] = [texts.join("|"), ...texts].map((text) => new RegExp(text));
    return (text: string) =>
      any.test(text) ? each.flatMap((pattern, index) => (pattern.test(text) ? [index] : [])) : undefined;
  },
};

export async function startPython(runtime: Runtime): Promise<PyodideAPI> {
  // Pyodide would wait for ever in a browser that cannot compile it.
  await WebAssembly.compile(await runtime["pyodide.asm.wasm"].arrayBuffer());
  // Pyodide takes its parts only through `fetch`.
  globalThis.fetch = async (url) => new Response(runtime[String(url).split("/").at(-1) as RuntimePart]);
  const python = await loadPyodide({
    createPyodideModule,
    indexURL: `${origin}/`,
    lockFileContents: { info: lockFile.info, packages: {} } as Lockfile,
    jsglobals: Object.create(null),
  });
  python.registerJsModule("javascript", JAVASCRIPT);
  python.unpackArchive(await runtime["packages.zip"].arrayBuffer(), "zip"); // the working folder is on the path
  return python;
}
