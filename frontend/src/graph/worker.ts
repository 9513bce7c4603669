// Ranks and orders one level's boxes with dagre, off the page's thread.
import { Graph, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface LayoutJob {
  sizes: [width: number, height: number][];
  edges: [from: number, to: number, weight: number][];
}

export interface LayoutResult {
  centers: Point[];
  /** Where each edge passes the ranks between its ends. */
  bends: Point[][];
}

function arrange({ sizes, edges }: LayoutJob): LayoutResult {
  const graph = new Graph({ multigraph: true }).setGraph({ nodesep: 20, edgesep: 12 });
  for (const [index, [width, height]] of sizes.entries()) graph.setNode(`${index}`, { width, height });
  for (const [index, [from, to, weight]] of edges.entries()) {
    graph.setEdge(`${from}`, `${to}`, { weight }, `${index}`);
  }
  layout(graph);
  return {
    centers: sizes.map((_, index) => graph.node(`${index}`)),
    bends: edges.map(([from, to], index) => graph.edge(`${from}`, `${to}`, `${index}`).points.slice(1, -1)),
  };
}

self.onmessage = ({ data: { ticket, job } }) => {
  try {
    postMessage({ ticket, result: arrange(job) });
  } catch (error) {
    postMessage({ ticket, error: `This level could not be laid out: ${error}` });
  }
};
