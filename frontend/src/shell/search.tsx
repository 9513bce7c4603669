import { useEffect, useRef, useState } from "preact/hooks";
import { NATIVE, NEUTRAL, Swatch, TENSORRT } from "../components/bar";
import { Icon } from "../components/icon";
import { Loaded } from "../components/status";
import { useRoute } from "../data/api";
import type { HitJson, SearchJson } from "../data/generated";
import { host } from "../data/host";
import { groupBy, integer } from "../format";
import { highlight, show, showGroup } from "../graph/navigate";
import { view } from "../graph/state";
import { canHaveFocus, focusHome } from "./focus";

const LISTED = 100;
const COLORS = { tensorrt: TENSORRT, native: NATIVE, mixed: NEUTRAL };

const isGroup = (hit: HitJson) => hit.node >= 0;

/** A hit's first line. A scope's title is only the last part of its name, so its label is used. */
function mainText({ label, title }: HitJson): string {
  return label.endsWith(title) ? label : title;
}

function useShortcut(field: { current: HTMLInputElement | null }): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      // The field may be in TensorBoard's shadow DOM. Behind another of its tabs, our frame has no height.
      const typing = (event.composedPath()[0] as Element).matches("input, textarea");
      const isShortcut =
        (event.key === "/" && !typing) || (event.key === "f" && (event.ctrlKey || event.metaKey));
      if (!isShortcut || !innerHeight) return;
      event.preventDefault();
      field.current?.focus();
      field.current?.select();
    };
    // Until the tab is clicked, the keys go to the page around it.
    const gone = new AbortController();
    for (const each of [window, host]) each.addEventListener("keydown", onKeyDown, { signal: gone.signal });
    return () => gone.abort();
  }, []);
}

function Hits({
  result,
  active,
  choose,
}: {
  result: SearchJson;
  active: number;
  choose: (at: number) => void;
}) {
  const { total, hits } = result;
  const listed = hits.slice(0, LISTED);
  const alike = groupBy(listed, mainText);
  // The label leaves out the scopes of calls, which may be all that tells two ops apart.
  const aside = (hit: HitJson) =>
    hit.title ? hit.subtitle : alike.get(hit.label)?.length === 1 ? "" : hit.name;
  return (
    <>
      <p class="muted" role="status">
        {total === 1 ? "1 match" : `${total ? integer(total) : "No"} matches`}
        {total > LISTED && `; the first ${LISTED} are listed`}
      </p>
      <div role="listbox" aria-label="Matches">
        {listed.map((hit, index) => (
          <button
            key={hit.id}
            ref={(option) => (index === active ? option?.scrollIntoView({ block: "nearest" }) : undefined)}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            title={hit.name}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => choose(index)}
          >
            <Swatch color={COLORS[hit.placement]} />
            <span class="hit-text">
              {mainText(hit)}
              <small class="muted">{aside(hit)}</small>
            </span>
            <span class="muted push">{hit.type}</span>
          </button>
        ))}
      </div>
    </>
  );
}

export function Search() {
  const field = useRef<HTMLInputElement>(null);
  const cameFrom = useRef<HTMLElement | null>(null);
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const query = text.trim();
  const answer = useRoute("search", query ? { q: query, view: view.value } : null);
  const hits = answer.data?.hits ?? [];
  useShortcut(field);

  const choose = async (index: number) => {
    const hit = hits[index];
    const ids = hits.filter((each) => !isGroup(each)).map(({ id }) => id);
    highlight.value = ids.length > 1 && !isGroup(hit) ? { label: `Matches for “${query}”`, ids } : null;
    focusHome();
    await (isGroup(hit) ? showGroup(hit.id, hit.node) : show(hit.id));
    focusHome();
  };
  const leave = () => {
    if (cameFrom.current && canHaveFocus(cameFrom.current)) cameFrom.current.focus();
    else focusHome();
  };
  // Enter may be pressed before the answer has come.
  useEffect(() => {
    if (!entered || !(answer.data || answer.error)) return;
    setEntered(false);
    if (hits[active]) choose(active);
  }, [entered, answer]);

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const listed = Math.min(LISTED, hits.length);
    if (step && listed) setActive((active + step + listed) % listed);
    else if (event.key === "Enter") setEntered(Boolean(query));
    else if (event.key === "Escape") leave();
    else return;
    event.preventDefault();
  };
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    setText(currentTarget.value);
    setActive(0);
    if (!currentTarget.value) highlight.value = null;
  };
  return (
    <search class="search">
      <Icon name="search" />
      <input
        ref={field}
        type="search"
        placeholder="Search name, type or regex"
        aria-label="Search"
        title="Search the whole model (/)"
        spellcheck={false}
        value={text}
        onFocus={({ relatedTarget }) => (cameFrom.current = relatedTarget as HTMLElement | null)}
        {...{ onInput, onKeyDown }}
      />
      {query && (
        <div class="popup">
          <Loaded answer={answer}>
            {(result) => <Hits result={result} active={active} choose={choose} />}
          </Loaded>
        </div>
      )}
    </search>
  );
}
