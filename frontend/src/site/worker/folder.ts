// Shows the viewer's files to Python as a folder. Reading seeks in them, so weights stay on the disk.
import type { PyodideAPI } from "pyodide";
import type { FromWorker, PlacedFile } from "../messages";

interface Node {
  /** A file's File, or a folder's nodes by name. */
  contents: object;
  name: string;
  parent: Node;
}

type Read = (
  stream: { path: string; node: Node },
  into: Uint8Array,
  at: number,
  length: number,
  from: number,
) => number;

/** Emscripten's WORKERFS. Its own `mount` can neither change the files later nor keep their dates. */
interface BlobFileSystem {
  DIR_MODE: number;
  FILE_MODE: number;
  createNode(parent: Node, name: string, mode: number, device: 0, contents?: File, date?: Date): Node;
  stream_ops: { read: Read };
}

// Each read of a file waits for another process, so small files are fetched whole, and all at once.
const SMALL_BYTES = 8e6;
const MOST_FETCHED = 16;
const fetched = new WeakMap<object, Uint8Array>();

async function fetchSmall(files: PlacedFile[]): Promise<void> {
  const small = files.filter(({ file }) => file.size < SMALL_BYTES).slice(0, MOST_FETCHED);
  const fetchOne = async ({ file }: PlacedFile) =>
    fetched.set(file, new Uint8Array(await file.arrayBuffer()));
  await Promise.allSettled(small.map(fetchOne)); // a file that fails is reported when it is read
}

function takeOverReads({ FS, ERRNO_CODES }: PyodideAPI, folder: string, tell: (message: FromWorker) => void) {
  const operations = (FS.filesystems.WORKERFS as unknown as BlobFileSystem).stream_ops;
  const readFromDisk = operations.read;
  let lastStream: unknown;
  operations.read = (stream, into, at, length, from) => {
    const path = stream.path.slice(folder.length + 1);
    if (stream !== lastStream) tell({ kind: "reading", path });
    lastStream = stream;
    const part = fetched.get(stream.node.contents)?.subarray(from, from + length);
    if (part) into.set(part, at);
    try {
      return part?.length ?? readFromDisk(stream, into, at, length, from);
    } catch {
      // A browser refuses a file that has changed. Python survives only an ErrnoError.
      tell({ kind: "unreadable", path });
      throw new FS.ErrnoError(ERRNO_CODES.EIO);
    }
  };
}

/** Mounts the folder, and returns the function that adds files to it. */
export function mountFolder(python: PyodideAPI, folder: string, tell: (message: FromWorker) => void) {
  const { WORKERFS } = python.FS.filesystems;
  const { DIR_MODE, FILE_MODE, createNode } = WORKERFS as unknown as BlobFileSystem;
  python.FS.mkdir(folder);
  takeOverReads(python, folder, tell);
  const folders = new Map([["", python.FS.mount(WORKERFS, {}, folder) as Node]]);

  function create(path: string, file?: File): Node {
    const cut = path.lastIndexOf("/");
    const above = path.slice(0, Math.max(cut, 0));
    const parent = folders.get(above) ?? create(above);
    const name = path.slice(cut + 1);
    if (file) return createNode(parent, name, FILE_MODE, 0, file, new Date(file.lastModified));
    const created = createNode(parent, name, DIR_MODE, 0);
    folders.set(path, created);
    return created;
  }

  function remove(path: string): void {
    const { node } = python.FS.lookupPath(`${folder}/${path}`, {}) as unknown as { node: Node };
    Reflect.deleteProperty(node.parent.contents, node.name);
    (python.FS as unknown as { destroyNode(node: Node): void }).destroyNode(node);
  }

  return async (files: PlacedFile[], closed: string[] = []) => {
    await fetchSmall(files);
    for (const path of closed) remove(path);
    for (const { path, file } of files) create(path, file);
  };
}
