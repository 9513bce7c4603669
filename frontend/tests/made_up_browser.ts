// The little of a browser that the tested modules touch. bundle.js puts these in place of the globals.

const location = new URL("http://localhost:6006/");

export const window = Object.assign(new EventTarget(), {
  location,
  history: {
    state: null,
    steps: 0,
    pushState() {
      this.steps++;
    },
    replaceState(_state: unknown, _title: string, url: string) {
      location.href = url;
    },
  },
});

const LETTER_WIDTH = 7;

export const document = {
  getElementById: () => null,
  createElement: () => ({
    getContext: () => ({ measureText: (text: string) => ({ width: LETTER_WIDTH * text.length }) }),
  }),
};

type Listener = (event: { data: unknown }) => void;

/** The scope of graph/worker.ts, which runs on the tests' own thread. */
export const self: { onmessage?: Listener } = {};

export class Worker {
  static latest: Worker;
  onmessage?: Listener;
  onerror?: () => void;

  constructor() {
    Worker.latest = this;
  }

  postMessage(data: unknown): void {
    queueMicrotask(() => self.onmessage?.({ data: structuredClone(data) }));
  }
}

export function postMessage(data: unknown): void {
  Worker.latest.onmessage?.({ data: structuredClone(data) });
}
