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
  add(known);
  tell({ kind: "ready" });
  let isBehind = known.length > 0;
  const answer = (url: string) => {
    if (isBehind) viewer.read_all();
    isBehind = false;
    const answered = viewer.answer(url);
    tell({ kind: "answer", status: answered.status, body: new Blob([answered.body]) });
    answered.destroy();
  };
  return { add, answer };
}

let started: ReturnType<typeof start>;

self.onmessage = async ({ data: message }: MessageEvent<ToWorker>) => {
  try {
    if (message.kind === "start") started = start(message.runtime, message.known);
    const { add, answer } = await started;
    if (message.kind === "add") add(message.files);
    if (message.kind === "ask") answer(message.url);
  } catch (error) {
    console.error(error);
    tell({ kind: "broken", cause: String(error).trim().split("\n").at(-1) ?? "" });
  }
};
