// What the page and the worker that runs Python say to each other.

export interface PlacedFile {
  /** With forward slashes, as if all files were in one logdir. */
  path: string;
  /** The path that the file came with, if another file already had that path. */
  movedFrom?: string;
  file: File;
}

export type RuntimePart =
  "pyodide.asm.wasm" | "python_stdlib.zip" | "packages.zip" | "python.js" | "layout.js";
export type Runtime = Record<RuntimePart, Blob>;

export type ToWorker =
  /** `known` are files that an earlier worker has listed. Its answers about them must still hold. */
  | { kind: "start"; runtime: Runtime; known: PlacedFile[] }
  /** `closed` are the paths of the open files that `files` replace. */
  | { kind: "add"; files: PlacedFile[]; closed: string[] }
  | { kind: "ask"; url: string };

export type FromWorker =
  | { kind: "ready" }
  | { kind: "reading"; path: string | undefined }
  | { kind: "unreadable"; path: string }
  /** The answer to the oldest question that is still open. */
  | { kind: "answer"; status: number; body: Blob }
  | { kind: "broken"; cause: string };
