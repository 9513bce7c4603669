import { useEffect, useRef, useState } from "preact/hooks";
import { NATIVE, Swatch, TENSORRT } from "../components/bar";
import { Icon } from "../components/icon";
import { Loaded } from "../components/status";
import { useRoute } from "../data/api";
import type { SearchJson } from "../data/generated";
import { integer } from "../format";
import { highlight, show } from "../graph/navigate";

const LISTED = 100;

function useShortcut(field: { current: HTMLInputElement | null }): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const typing = (event.target as Element).matches("input, textarea");
      if ((event.key === "/" && !typing) || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
        event.preventDefault();
        field.current?.focus();
        field.current?.select();
      }
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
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
  return (
    <>
      <p class="muted" role="status">
        {total === 1 ? "1 match" : `${total ? integer(total) : "No"} matches`}
        {total > LISTED && `; the first ${LISTED} are listed`}
      </p>
      <div role="listbox" aria-label="Matches">
        {hits.slice(0, LISTED).map((hit, index) => (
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
            <Swatch color={hit.placement === "tensorrt" ? TENSORRT : NATIVE} />
            <span class="cut">{hit.label}</span>
            <span class="muted push">{hit.type}</span>
          </button>
        ))}
      </div>
    </>
  );
}

export function Search() {
  const field = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const query = text.trim();
  const answer = useRoute("search", query ? { q: query } : null);
  const hits = answer.data?.hits ?? [];
  useShortcut(field);

  const choose = async (index: number) => {
    highlight.value =
      hits.length > 1 ? { label: `Matches for “${query}”`, ids: hits.map(({ id }) => id) } : null;
    field.current?.blur();
    await show(hits[index].id);
    document.querySelector<SVGElement>(".picture")?.focus();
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
    else if (event.key === "Escape") field.current?.blur();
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
