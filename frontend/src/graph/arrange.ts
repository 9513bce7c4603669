// The page's side of the layout worker.
import type { LayoutJob, LayoutResult } from "./worker";

const waiting = new Map<
  number,
  { resolve: (result: LayoutResult) => void; reject: (error: Error) => void }
>();
let worker: Worker | undefined;
let workerUrl = "";
let tickets = 0;

/** Starts the worker once. Call it early, so that it loads while the first answers are on their way. */
export function startWorker(url = workerUrl): Worker {
  if (worker) return worker;
  workerUrl = url;
  worker = new Worker(workerUrl);
  worker.onmessage = ({ data: { ticket, result, error } }) => {
    if (error) waiting.get(ticket)?.reject(new Error(error));
    else waiting.get(ticket)?.resolve(result);
    waiting.delete(ticket);
  };
  worker.onerror = () => {
    for (const { reject } of waiting.values()) reject(new Error("The layout script did not load."));
    waiting.clear();
    worker = undefined;
  };
  return worker;
}

export function arrange(job: LayoutJob): Promise<LayoutResult> {
  return new Promise((resolve, reject) => {
    waiting.set(++tickets, { resolve, reject });
    startWorker().postMessage({ ticket: tickets, job });
  });
}
