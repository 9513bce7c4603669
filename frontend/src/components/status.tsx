import type { ComponentChildren } from "preact";
import type { Answer } from "../data/api";
import { Icon } from "./icon";

export function Spinner({ children = "Loading…" }: { children?: ComponentChildren }) {
  return (
    <div class="loading" role="status">
      <span class="spinner" />
      {children}
    </div>
  );
}

export function Callout(props: { severity?: "error" | "warning" | "info"; children: ComponentChildren }) {
  const { severity = "info", children } = props;
  return (
    <div class={`callout ${severity}`} role={severity === "error" ? "alert" : "note"}>
      <Icon name={severity} />
      <div>{children}</div>
    </div>
  );
}

/** Under a field, why its entry was not taken. */
export function Problem({ text }: { text: string | undefined }) {
  return text === undefined ? null : (
    <p class="problem" role="alert">
      {text}
    </p>
  );
}

/** Shows a spinner, then the error or what `children` makes of the data. */
export function Loaded<T>({
  answer,
  children,
}: {
  answer: Answer<T>;
  children: (data: T) => ComponentChildren;
}) {
  if (answer.error !== undefined) return <Callout severity="error">{answer.error}</Callout>;
  return answer.data === undefined ? <Spinner /> : children(answer.data);
}

export function Badge(props: { tone?: string; title?: string; children: ComponentChildren }) {
  return (
    <span class={`badge ${props.tone ?? ""}`} title={props.title}>
      {props.children}
    </span>
  );
}

export function Section({ title, children }: { title: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="section">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** A name that breaks between its parts, before it breaks anywhere. */
export function Breakable({ name }: { name: string }) {
  return name.split(/(?<=[/_.])/).flatMap((part, index) => [part, <wbr key={index} />]);
}

export function Facts({ facts }: { facts: [label: string, value: ComponentChildren][] }) {
  return (
    <dl class="facts">
      {facts.map(([label, value]) => (
        <div key={label}>
          <dt>
            <Breakable name={label} />
          </dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
