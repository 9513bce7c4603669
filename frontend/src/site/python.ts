// The page's side of the worker that runs Python.
import { batch, signal } from "@preact/signals";
import type { FromWorker, PlacedFile, Runtime, ToWorker } from "./messages";

interface Question {
  resolve: (answer: Response) => void;
  reject: (error: Error) => void;
}

interface Listener {
  /** Called when Python can answer no more. */
  onBroken: (cause: string) => void;
  onUnreadable: (path: string) => void;
}

export class Python {
  readonly isReady = signal(false);
  readonly questions = signal<Question[]>([]);
  /** The file that was last opened for the present question. */
  readonly reading = signal<string | undefined>(undefined);
  private readonly worker: Promise<Worker>;

  constructor(
    runtime: Promise<Runtime>,
    known: PlacedFile[],
    private readonly listener: Listener,
  ) {
    this.worker = runtime.then((parts) => {
      const worker = new Worker(URL.createObjectURL(parts["python.js"]), { type: "module" });
      worker.onmessage = ({ data }) => this.hear(data);
      worker.onerror = ({ message }) => listener.onBroken(message ?? "its script did not start");
      worker.postMessage({ kind: "start", runtime: parts, known } satisfies ToWorker);
      return worker;
    });
    this.worker.catch((error) => listener.onBroken(error.message));
  }

  add(files: PlacedFile[], closed: string[]): void {
    this.withWorker((worker) => worker.postMessage({ kind: "add", files, closed } satisfies ToWorker));
  }

  ask(url: string): Promise<Response> {
    this.withWorker((worker) => worker.postMessage({ kind: "ask", url } satisfies ToWorker));
    return new Promise((resolve, reject) => {
      this.questions.value = [...this.questions.peek(), { resolve, reject }];
    });
  }

  /** Ends the worker. Interrupting Python would need shared memory, and so special headers from a host. */
  end(reason: Error): void {
    this.withWorker((worker) => worker.terminate());
    for (const { reject } of this.questions.peek()) reject(reason);
    this.questions.value = [];
  }

  private withWorker(use: (worker: Worker) => void): void {
    this.worker.then(use, () => {}); // the listener has been told
  }

  private hear(message: FromWorker): void {
    if (message.kind === "ready") this.isReady.value = true;
    else if (message.kind === "reading") this.reading.value = message.path;
    else if (message.kind === "unreadable") this.listener.onUnreadable(message.path);
    else if (message.kind === "broken") this.listener.onBroken(message.cause);
    else {
      const [oldest, ...others] = this.questions.peek();
      oldest.resolve(new Response(message.body, { status: message.status }));
      batch(() => {
        this.questions.value = others;
        this.reading.value = undefined;
      });
    }
  }
}
