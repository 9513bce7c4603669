// The page's own files. These are its only requests.
import { signal } from "@preact/signals";
import type { PlacedFile, Runtime } from "./messages";

const TYPES: Record<string, string> = { js: "text/javascript", wasm: "application/wasm" };

/** The share of the runtime that has arrived. */
export const downloaded = signal(0);

async function fetchOwn(path: string): Promise<Response> {
  const response = await fetch(path).catch(() => undefined);
  if (!response?.ok) throw new Error(`${path} could not be downloaded`);
  return response;
}

/** Downloads Python's runtime. After that, Python can be started again with no network. */
export async function downloadRuntime(): Promise<Runtime> {
  const total = Object.values(RUNTIME_SIZES).reduce((sum, size) => sum + size);
  const downloadPart = async ([name, size]: [string, number]) => {
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, onward) {
        downloaded.value += chunk.length / total;
        onward.enqueue(chunk);
      },
    });
    const { body } = await fetchOwn(`runtime/${name}`);
    const content = await new Response(body?.pipeThrough(counter)).blob();
    if (content.size !== size)
      throw new Error(`runtime/${name} is not the file that this page was built with`);
    // The type is set here, since hosts differ in the types that they know.
    return [name, new Blob([content], { type: TYPES[name.split(".").at(-1) ?? ""] })];
  };
  return Object.fromEntries(await Promise.all(Object.entries(RUNTIME_SIZES).map(downloadPart)));
}

const demoFiles = new WeakSet<File>();

export function isOfDemo({ file }: PlacedFile): boolean {
  return demoFiles.has(file);
}

export function downloadDemo(): Promise<PlacedFile[]> {
  const downloadFile = async (path: string) => {
    const content = await (await fetchOwn(`demo/${path}`)).blob();
    const file = new File([content], path, { lastModified: 0 });
    demoFiles.add(file);
    return { path, file };
  };
  return Promise.all(DEMO_PATHS.map(downloadFile));
}
