// The first screen's choices, and the tab under its bar.
import { Button } from "../components/buttons";
import { Callout } from "../components/status";
import { askedRun } from "../data/address";
import { plural } from "../format";
import { App } from "../shell/app";
import { LookingForModels, NoModel, WhatIsRead } from "../shell/empty";
import { Activity, AddButtons, Messages } from "./controls";
import { isDraggedOver, openDemo, startOver } from "./inputs";
import { adding, failure, gathering, openFiles } from "./session";

function NeedsFiles() {
  return <Callout>A link holds no files. Drop the same ones, and it shows the same view.</Callout>;
}

export function Choices() {
  if (openFiles.value.length) return null;
  if (failure.value !== null) return <Messages />;
  return (
    <>
      <div class="drop-zone">
        <h2>Drop folders or files anywhere on this page</h2>
        <WhatIsRead />
        <div class="toolbar">
          <AddButtons verb="Choose" />
          <span class="push" />
          <Button look="primary" onClick={openDemo}>
            Open the demo
          </Button>
        </div>
      </div>
      {askedRun.value !== undefined && !gathering.value.length && <NeedsFiles />}
      <Messages />
      <Activity />
    </>
  );
}

function NothingYet() {
  if (adding.value.length) return <LookingForModels />;
  return (
    <NoModel>
      <p>Add any of these, under any name:</p>
      <WhatIsRead />
    </NoModel>
  );
}

export function Viewer() {
  const count = openFiles.value.length;
  return (
    <>
      {count > 0 && (
        <div id="viewer">
          <div class="toolbar site-bar">
            <b>TF-TRT</b>
            <span class="muted">{plural(count, "file")} open, nothing uploaded</span>
            <AddButtons verb="Add" />
            <Button onClick={startOver}>Start over</Button>
            <Activity />
          </div>
          <Messages />
          {failure.value === null && <App whenEmpty={<NothingYet />} whenMissing={<NeedsFiles />} />}
        </div>
      )}
      {isDraggedOver.value && <div class="drop-hint">Drop to {count ? "add" : "open"}</div>}
    </>
  );
}
