import type { ComponentChildren } from "preact";
import { Snippet } from "../components/evidence";
import { Callout, Facts, Spinner } from "../components/status";
import { listing } from "../data/runs";

export function Notices() {
  return listing.value?.notices.map(({ path, message, is_problem }) => (
    <Callout key={path + message} severity={is_problem ? "warning" : "info"}>
      <b>{path}</b>
      <p>{message}</p>
    </Callout>
  ));
}

export function WhatIsRead() {
  return (
    <Facts
      facts={[
        [
          "A converted model",
          "a SavedModel folder, a frozen .pb or .pbtxt, a .meta file, or a graph in an event file",
        ],
        ["Its original", "to see how far the node count fell"],
        ["The converter's log", "for the converter's own reason for each native op"],
        ["A profile or layer export", "to see where the time goes"],
      ]}
    />
  );
}

export function LookingForModels() {
  return <Spinner>Looking for models…</Spinner>;
}

export function NoModel({ children }: { children: ComponentChildren }) {
  return (
    <div class="page">
      <div class="empty">
        <h2>No model was found</h2>
        <Notices />
        {children}
      </div>
    </div>
  );
}

export function EmptyLogdir() {
  return (
    <NoModel>
      <p>
        Put any of these in <code>{listing.value?.logdirs.join(", ")}</code>, at any depth and under any name.
        This page then shows it.
      </p>
      <WhatIsRead />
      <p>Or write a small run that holds no weights, from Python or from the shell:</p>
      <Snippet text={'import tftrt_board\ntftrt_board.log_graph("logs/fp16", converter)'} />
      <Snippet text="tftrt-board import path/to/converted_model --logdir logs/fp16" />
    </NoModel>
  );
}
