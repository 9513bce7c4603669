// Fields for the shapes of the inputs that a model leaves open.
import { go } from "../data/address";
import { useEntry } from "../data/entries";
import type { InputJson } from "../data/generated";
import { NEEDS_SERVER, offline } from "../data/offline";
import { Problem } from "./status";

const HOW_TO_GIVE = "Give every dimension as a number, whole and positive, such as 8, 224, 224, 3.";

function shapesIn(form: HTMLFormElement): string | undefined {
  const given = [...new FormData(form)]
    .map(([id, text]) => [id, String(text).match(/\d+/g)?.map(Number)])
    .filter(([, dims]) => dims);
  return given.length ? JSON.stringify(Object.fromEntries(given)) : undefined;
}

export function ShapeForm({ inputs }: { inputs: InputJson[] }) {
  const open = inputs.filter((input) => !input.complete || input.given);
  const { problem, refuse, enter } = useEntry(go);
  if (!open.length) return null;
  const onSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    if (form.checkValidity()) enter({ shapes: shapesIn(form) });
    else refuse(HOW_TO_GIVE);
  };
  const clear = (event: MouseEvent) => {
    for (const field of (event.currentTarget as HTMLButtonElement).form?.querySelectorAll("input") ?? [])
      field.value = "";
    refuse(undefined);
    go({ shapes: undefined });
  };
  return (
    <form class="toolbar" title={offline ? NEEDS_SERVER : undefined} noValidate onSubmit={onSubmit}>
      {open.map(({ id, name, spec, given }) => (
        <label key={id} class="field">
          <span>
            Shape of <b>{name}</b> {spec}
          </span>
          <input
            name={id}
            defaultValue={given ?? ""}
            size={16}
            pattern="\s*([\[\(]?\s*0*[1-9]\d*(\s*[,x× ]\s*0*[1-9]\d*)*,?\s*[\]\)]?)?\s*"
            placeholder={/\[(.+)\]/.exec(spec)?.[1].replaceAll(",", ", ")}
            title={HOW_TO_GIVE}
            aria-invalid={problem !== undefined}
            disabled={offline}
          />
        </label>
      ))}
      <button type="submit" class="button" disabled={offline}>
        Apply
      </button>
      {open.some((input) => input.given) && (
        <button type="button" class="button link" disabled={offline} onClick={clear}>
          Clear
        </button>
      )}
      {offline && <span class="muted">{NEEDS_SERVER}</span>}
      <Problem text={problem} />
    </form>
  );
}
