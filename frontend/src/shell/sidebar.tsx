import { useEffect, useRef, useState } from "preact/hooks";
import { Share } from "../components/bar";
import { Icon } from "../components/icon";
import { Spinner } from "../components/status";
import { showRun } from "../data/address";
import { currentRun, listing } from "../data/runs";
import type { RunEntry, Summary } from "../data/types";
import { plural } from "../format";
import { Notices } from "./empty";
import { Sources } from "./sources";

const KIND_NAMES = { model: "", engine: "engine", log: "log", profile: "profile", failed: "failed" };

function RunFigure({ kind, counts }: RunEntry) {
  if (kind !== "model" || !counts) return <span class="muted">{KIND_NAMES[kind]}</span>;
  if (counts.unknown_engines) return <span class="muted">{plural(counts.engine_count, "engine")}</span>;
  return <Share part={counts.ops_in_engines} whole={counts.ops_in_engines + counts.ops_native} />;
}

function RunRow({ run, label, below }: { run: RunEntry; label: string; below?: string }) {
  const current = run.name === currentRun.value?.name;
  return (
    <button
      type="button"
      class="run"
      title={run.name}
      aria-current={current}
      onClick={() => showRun(run.name)}
    >
      <span class="run-name">
        {label}
        {below && <small class="cut">/{below}</small>}
      </span>
      <RunFigure {...run} />
    </button>
  );
}

function RunFolder({ folder, runs }: { folder: string; runs: RunEntry[] }) {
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

function RunList({ runs }: { runs: RunEntry[] }) {
  const folders = new Map<string, RunEntry[]>();
  for (const run of runs) {
    const folder = run.name.slice(0, Math.max(0, run.name.lastIndexOf("/")));
    folders.set(folder, [...(folders.get(folder) ?? []), run]);
  }
  return [...folders].map(([folder, members]) =>
    folder && members.length > 1 ? (
      <RunFolder key={folder} folder={folder} runs={members} />
    ) : (
      members.map((run) => (
        <RunRow
          key={run.name}
          run={run}
          label={folder || run.name}
          below={folder && run.name.slice(folder.length + 1)}
        />
      ))
    ),
  );
}

export function Sidebar({ summary }: { summary: Summary | undefined }) {
  const [filter, setFilter] = useState("");
  const { runs = [], notices = [], pending = false } = listing.value ?? {};
  const shown = runs.filter((run) => run.name.toLowerCase().includes(filter.toLowerCase()));
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [summary?.name]);
  return (
    <aside class="sidebar">
      <input
        type="search"
        placeholder="Filter runs"
        aria-label="Filter runs"
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <nav ref={list} aria-label="Runs">
        <RunList runs={shown} />
        {!shown.length && <p class="muted">No run matches.</p>}
        {pending && <Spinner>Reading more…</Spinner>}
      </nav>
      {notices.length > 0 && (
        <details class="notices" open={notices.length <= 2}>
          <summary>
            <Icon name="right" />
            {plural(notices.length, "notice")}
            <Icon name={notices.some((notice) => notice.is_problem) ? "warning" : "info"} />
          </summary>
          <Notices />
        </details>
      )}
      {summary?.kind === "model" && <Sources summary={summary} />}
    </aside>
  );
}
