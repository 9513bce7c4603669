import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../components/buttons";
import { Evidence, Quoted } from "../components/evidence";
import { Prose } from "../components/prose";
import { Section } from "../components/status";
import type { LinkJson, ReasonJson } from "../data/generated";
import { integer } from "../format";
import { show } from "../graph/navigate";

const FEW = 6;

function FoldedList<T>(props: {
  title: string;
  items: T[] | undefined;
  children: (item: T) => ComponentChildren;
}) {
  const { title, items = [], children } = props;
  const [whole, setWhole] = useState(items.length <= FEW + 2);
  if (!items.length) return null;
  return (
    <Section title={title}>
      <ul class="rows">
        {items.slice(0, whole ? undefined : FEW).map((item, index) => (
          <li key={index}>{children(item)}</li>
        ))}
      </ul>
      {!whole && (
        <Button look="link" onClick={() => setWhole(true)}>
          Show all {integer(items.length)}
        </Button>
      )}
    </Section>
  );
}

export function Links({ title, links }: { title: string; links: LinkJson[] | undefined }) {
  return (
    <FoldedList title={title} items={links}>
      {({ id, label, name, spec }) => (
        <>
          <Button look="link" title={name} onClick={() => show(id)}>
            <bdi>{label}</bdi>
          </Button>
          <span class="muted">{spec}</span>
        </>
      )}
    </FoldedList>
  );
}

export function Tally({ title, counts }: { title: string; counts: [string, number][] | undefined }) {
  return (
    <FoldedList title={title} items={counts}>
      {([label, count]) => (
        <>
          <span title={label}>
            <bdi>{label}</bdi>
          </span>
          <span class="muted">{integer(count)}</span>
        </>
      )}
    </FoldedList>
  );
}

export function ReasonCard({ reason }: { reason: ReasonJson }) {
  return (
    <div class="reason">
      <p>
        <b>{reason.title}</b> <Evidence evidence={reason.evidence} />
      </p>
      <p>
        <Prose text={reason.explanation} />
      </p>
      {reason.quote && (
        <Quoted quote={{ ...reason.quote, text: reason.converter_message ?? reason.quote.text }} />
      )}
      <p class="muted">
        <Prose text={reason.advice} />
      </p>
    </div>
  );
}
