// The worker that runs the plugin's Python.
import type { FromWorker, PlacedFile, Runtime, ToWorker } from "../messages";
import { mountFolder } from "./folder";
import { startPython } from "./runtime";

// A run whose files lie at the top is named after this folder.
const FOLDER = "/model";

const tell = (message: FromWorker) => postMessage(message);

async function start(runtime: Runtime, known: PlacedFile[]) {
  const python = await startPython(runtime);
  const add = mountFolder(python, FOLDER, tell);
  const viewer = python.pyimport("viewer").Viewer(FOLDER);
  await add(known);
  tell({ kind: "ready" });
  let isBehind = known.length > 0;
  const answer = (url: string) => {
    if (isBehind) {
      viewer.read_all();
      tell({ kind: "reading", path: undefined });
      isBehind = false;
    }
    const answered = viewer.answer(url);
    tell({ kind: "answer", status: answered.status, body: new Blob([answered.body]) });
    answered.destroy();
  };
  return { add, answer };
}

let started: Awaited<ReturnType<typeof start>>;

async function handle(message: ToWorker): Promise<void> {
  if (message.kind === "start") started = await start(message.runtime, message.known);
  else if (message.kind === "add") await started.add(message.files, message.closed);
  else started.answer(message.url);
}

function breakDown(error: unknown): Promise<never> {
  console.error(error);
  tell({ kind: "broken", cause: String(error).trim().split("\n").at(-1) ?? "" });
  return new Promise(() => {}); // the page ends this worker
}

let earlier = Promise.resolve();

self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  earlier = earlier.then(() => handle(data)).catch(breakDown);
};
