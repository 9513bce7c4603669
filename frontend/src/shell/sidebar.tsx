import { useEffect, useRef, useState } from "preact/hooks";
import { Share } from "../components/bar";
import { Icon } from "../components/icon";
import { Badge, Breakable, Spinner } from "../components/status";
import type { RunEntryJson, SummaryJson } from "../data/generated";
import { chooseRun, currentRun, listing, runsOnScreen } from "../data/runs";
import { groupBy, plural } from "../format";
import { settled } from "../graph/state";
import { checkRuns, doomOf, standingOf } from "./doomed_runs";
import { Notices } from "./empty";
import { Speed } from "./gpu_result";
import { Sources } from "./sources";

function RunFigure(run: RunEntryJson) {
  const { kind, counts, revision } = run;
  const standing = standingOf(run);
  const doom = doomOf(standing);
  if (doom) return <Badge tone="error">{doom}</Badge>;
  if (standing?.on_gpu) return <Speed {...standing.on_gpu} />;
  if (kind !== "model") return <span class="muted">{kind}</span>;
  if (!counts) return <span class="muted">{revision ? "failed" : "…"}</span>;
  const engines = plural(counts.engine_count, "engine");
  if (standing?.judged_by === "flops")
    return (
      <>
        <span class="muted run-engines">
          {engines}
          <small>by FLOPs</small>
        </span>
        <Share part={standing.share ?? 0} whole={1} />
      </>
    );
  return (
    <>
      <span class="muted run-engines">{engines}</span>
      {!counts.unknown_engines && (
        <Share part={counts.ops_in_engines} whole={counts.ops_in_engines + counts.ops_native} />
      )}
    </>
  );
}

function RunRow({ run, label, below }: { run: RunEntryJson; label: string; below?: string }) {
  const current = run.name === currentRun.value?.name;
  return (
    <button
      type="button"
      class="run"
      title={run.title}
      data-run={run.name}
      aria-current={current}
      onClick={() => chooseRun(run.name)}
    >
      <span class="run-name">
        <Breakable name={label} />
        {below && <small class="cut">/{below}</small>}
      </span>
      <RunFigure {...run} />
    </button>
  );
}

function RunFolder({ folder, runs }: { folder: string; runs: RunEntryJson[] }) {
  return (
    <details open>
      <summary title={folder}>
        <Icon name="right" />
        <span class="cut">{folder}</span>
      </summary>
      {runs.map((run) => (
        <RunRow key={run.name} run={run} label={run.name.slice(folder.length + 1)} />
      ))}
    </details>
  );
}

function RunList({ runs }: { runs: RunEntryJson[] }) {
  const folderOf = ({ name }: RunEntryJson) => name.slice(0, Math.max(0, name.lastIndexOf("/")));
  const folders = groupBy(runs, folderOf);
  return runs.map((run) => {
    const folder = folderOf(run);
    const members = folders.get(folder) ?? [];
    if (folder && members.length > 1)
      return run === members[0] && <RunFolder key={`${folder}/`} folder={folder} runs={members} />;
    return (
      <RunRow
        key={run.name}
        run={run}
        label={folder || run.title}
        below={folder && run.name.slice(folder.length + 1)}
      />
    );
  });
}

function namesOnScreen(list: HTMLElement): string[] {
  const { top, bottom } = list.getBoundingClientRect();
  const rows = list.querySelectorAll<HTMLElement>("[data-run]:not(details:not([open]) *)");
  return [...rows].flatMap((row) => {
    const box = row.getBoundingClientRect();
    return box.bottom > top && box.top < bottom ? [row.dataset.run ?? ""] : [];
  });
}

export function Sidebar({ summary }: { summary: SummaryJson | undefined }) {
  const [filter, setFilter] = useState("");
  const { runs = [], notices = [], pending = false } = listing.value ?? {};
  const shown = runs.filter((run) => run.title.toLowerCase().includes(filter.trim().toLowerCase()));
  const problems = notices.filter((notice) => notice.is_problem);
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [summary?.name]);
  const checking = useRef<AbortController>(null);
  const mayCheck = settled.value || summary?.has_graph === false;
  const noteRowsOnScreen = () => {
    if (!list.current) return;
    const names = namesOnScreen(list.current);
    if (pending) runsOnScreen.value = names;
    checking.current?.abort();
    checking.current = new AbortController();
    const onScreen = runs.filter(({ name }) => names.includes(name));
    if (mayCheck) void checkRuns(onScreen, checking.current.signal);
  };
  useEffect(noteRowsOnScreen);
  return (
    <aside class="sidebar">
      <input
        type="search"
        placeholder="Filter runs"
        aria-label="Filter runs"
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <nav ref={list} aria-label="Runs" onScroll={noteRowsOnScreen} onToggleCapture={noteRowsOnScreen}>
        <RunList runs={shown} />
        {!shown.length && <p class="muted">No run matches.</p>}
        {pending && <Spinner>Reading more…</Spinner>}
      </nav>
      {notices.length > 0 && (
        <details class="notices" open={problems.length > 0 && problems.length <= 2}>
          <summary>
            <Icon name="right" />
            {plural(notices.length, "notice")}
            <Icon name={problems.length ? "warning" : "info"} />
          </summary>
          <Notices />
        </details>
      )}
      {summary && <Sources summary={summary} />}
    </aside>
  );
}
