// Tells files apart by their bytes. Names, sizes and dates can all be equal, as after unpacking an archive.

const CHUNK_BYTES = 4e6;

async function bytesOf(file: Blob, from: number, to: number): Promise<Uint8Array> {
  return new Uint8Array(await file.slice(from, to).arrayBuffer());
}

/** Whether a file can still be read. A browser refuses one that has changed since it was added. */
export function isReadable(file: Blob): Promise<boolean> {
  return bytesOf(file, 0, 1).then(
    () => true,
    () => false,
  );
}

export async function startsWith(file: Blob, start: Blob): Promise<boolean> {
  if (start.size > file.size || !(await isReadable(start))) return false;
  for (let from = 0; from < start.size; from += CHUNK_BYTES) {
    const to = Math.min(from + CHUNK_BYTES, start.size);
    const [one, other] = await Promise.all([bytesOf(file, from, to), bytesOf(start, from, to)]);
    for (let at = 0; at < one.length; at++) if (one[at] !== other[at]) return false;
  }
  return true;
}

export async function isSame(file: File, open: File): Promise<boolean> {
  return file.size === open.size && file.lastModified === open.lastModified && startsWith(file, open);
}
