// The buttons and messages that the first screen and the bar above the tab share.
import { useRef } from "preact/hooks";
import { Button } from "../components/buttons";
import { Callout } from "../components/status";
import { downloaded } from "./download";
import { pastedLog } from "./gather";
import { fileInput, folderInput } from "./inputs";
import { add, adding, failure, gathering, note, python, retry, stop } from "./session";

function PasteButton() {
  const dialog = useRef<HTMLDialogElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const addLog = () => {
    const text = field.current as HTMLTextAreaElement;
    if (!text.value.trim()) return text.focus();
    add(pastedLog(text.value));
    text.value = "";
    dialog.current?.close();
  };
  return (
    <>
      <Button onClick={() => dialog.current?.showModal()}>Paste a log</Button>
      <dialog ref={dialog} class="paste" aria-label="Paste a log">
        <p>Paste what the converter or the running model printed. It stays in this browser.</p>
        <textarea ref={field} aria-label="Log" spellcheck={false} wrap="off" />
        <div class="toolbar">
          <Button look="primary" onClick={addLog}>
            Read the log
          </Button>
          <Button onClick={() => dialog.current?.close()}>Cancel</Button>
        </div>
      </dialog>
    </>
  );
}

export function AddButtons({ verb }: { verb: string }) {
  return (
    <>
      <Button onClick={() => folderInput.click()}>{verb} a folder</Button>
      <Button onClick={() => fileInput.click()}>{verb} files</Button>
      <PasteButton />
    </>
  );
}

function Loading() {
  const share = downloaded.value;
  const isHere = share > 0.999;
  const words = isHere ? "Starting the viewer…" : `Loading the viewer: ${Math.floor(100 * share)}%`;
  return (
    <>
      <progress aria-label="Loading the viewer" {...(isHere ? {} : { value: share })} key={isHere} />
      <span class="cut">
        {words} {adding.value.length > 0 && "Your files are next."}
      </span>
    </>
  );
}

function Working() {
  const file = python.value.reading.value;
  return (
    <>
      <span class="spinner" />
      <span class="cut">
        {gathering.value.length ? "Finding files…" : file ? `Reading ${file}` : "Working…"}
      </span>
    </>
  );
}

export function Activity() {
  const { isReady, questions } = python.value;
  const isBusy = questions.value.length + adding.value.length + gathering.value.length > 0;
  if (failure.value !== null || (isReady.value && !isBusy)) return null;
  return (
    <div class="activity" role="status">
      {isReady.value ? <Working /> : <Loading />}
      {isBusy && <Button onClick={stop}>Stop</Button>}
    </div>
  );
}

function Failure() {
  if (location.protocol === "file:")
    return (
      <Callout severity="error">
        The viewer cannot start from a file on the disk. Run{" "}
        <code>python3 -m http.server --bind 127.0.0.1</code> in its folder, and open localhost:8000.
      </Callout>
    );
  return (
    <Callout severity="error">
      The viewer cannot start: {failure.value}. Reload the page. If that does not help, try a recent Chrome,
      Edge or Firefox.
    </Callout>
  );
}

export function Messages() {
  if (failure.value !== null) return <Failure />;
  if (!note.value) return null;
  const { lines, canRetry } = note.value;
  return (
    <div class="left-out">
      <Callout severity="warning">
        {lines.map((line) => (
          <p key={line}>
            {line}{" "}
            {canRetry && (
              <Button look="link" onClick={retry}>
                Try again
              </Button>
            )}
          </p>
        ))}
      </Callout>
      <Button look="bare" icon="close" title="Dismiss" onClick={() => (note.value = null)} />
    </div>
  );
}
