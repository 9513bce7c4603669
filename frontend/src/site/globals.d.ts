// site/build.js fills these in.

/** Bytes of each file in runtime/. A host that compresses them gives other lengths. */
declare const RUNTIME_SIZES: Record<import("./messages").RuntimePart, number>;

/** The paths of the files in demo/. */
declare const DEMO_PATHS: string[];

declare module "pyodide/pyodide.asm.mjs";
declare module "crc-32/crc32c" {
  export function buf(bytes: Uint8Array, seed: number): number;
}
