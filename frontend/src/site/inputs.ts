// The ways in for files: dropping, choosing, pasting and the demo.
import { effect, signal } from "@preact/signals";
import { address, amend, without } from "../data/address";
import { writeHash } from "../data/hash";
import { currentRun } from "../data/runs";
import { downloadDemo, isOfDemo } from "./download";
import { chosenFiles, transferred } from "./gather";
import { add, closeAll, gathering, openFiles } from "./session";

// With this in its hash, a link to a run of the demo opens anywhere.
const DEMO_LINK = /[#&]demo(&|$)/;

export const fileInput = document.getElementById("file-input") as HTMLInputElement;
export const folderInput = document.getElementById("folder-input") as HTMLInputElement;
export const isDraggedOver = signal(false);

export function openDemo(): void {
  amend(without(Object.keys(address.peek()))); // a link to other files means nothing in the demo
  add(downloadDemo());
}

/** A link names the demo only while one of its runs is on show. Any other needs the viewer's own files. */
function markDemoLinks(): void {
  effect(() => {
    const run = currentRun.value?.name;
    const isDemo = openFiles.value.some((placed) => isOfDemo(placed) && placed.path.startsWith(`${run}/`));
    if (run === undefined || isDemo === DEMO_LINK.test(location.hash)) return;
    history.replaceState(history.state, "", writeHash(isDemo ? "#tftrt&demo" : "", address.peek()));
  });
}

function followDemoLink(): void {
  const isEmpty = !openFiles.peek().length && !gathering.peek().length;
  if (isEmpty && DEMO_LINK.test(location.hash)) add(downloadDemo());
}

export function startOver(): void {
  closeAll();
  history.replaceState(null, "", location.pathname + location.search);
}

function followInput(input: HTMLInputElement): void {
  const takeChosen = () => {
    if (input.files?.length) add(chosenFiles([...input.files]));
    input.value = ""; // or choosing the same file again would do nothing
  };
  input.addEventListener("change", takeChosen);
  takeChosen();
}

function followDragging(): void {
  const hasFiles = ({ dataTransfer }: DragEvent) => Boolean(dataTransfer?.types.includes("Files"));
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    isDraggedOver.value = true;
  });
  addEventListener("dragleave", ({ relatedTarget }) => {
    if (!relatedTarget) isDraggedOver.value = false;
  });
  addEventListener("drop", (event) => {
    isDraggedOver.value = false;
    if (!event.dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    add(transferred(event.dataTransfer));
  });
}

function followPasting(): void {
  addEventListener("paste", ({ target, clipboardData }: ClipboardEvent) => {
    const isInField = target instanceof Element && target.matches("input, textarea");
    const hasContent = clipboardData?.files.length || clipboardData?.getData("text/plain").trim();
    if (clipboardData && hasContent && !isInField) add(transferred(clipboardData));
  });
}

export function followInputs(): void {
  followInput(fileInput);
  followInput(folderInput);
  followDragging();
  followPasting();
  followDemoLink();
  markDemoLinks();
  addEventListener("hashchange", followDemoLink);
}
