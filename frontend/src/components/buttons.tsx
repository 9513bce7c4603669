import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { copy } from "../save";
import { Icon, type IconName } from "./icon";

interface ButtonProps {
  onClick: () => void;
  children?: ComponentChildren;
  icon?: IconName;
  /** The tooltip, and the name of a button that has only an icon. */
  title?: string;
  look?: "plain" | "primary" | "link" | "bare";
  disabled?: boolean;
}

export function Button({ children, icon, look = "plain", ...rest }: ButtonProps) {
  return (
    <button type="button" class={`button ${look}`} aria-label={children ? undefined : rest.title} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function CopyButton({ text, ...rest }: { text: () => string } & Omit<ButtonProps, "onClick">) {
  const [copied, setCopied] = useState(false);
  const onClick = async () => {
    await copy(text());
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return <Button title="Copy" {...rest} icon={copied ? "check" : (rest.icon ?? "copy")} onClick={onClick} />;
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: [value: T, label: string][];
  onChange: (value: T) => void;
  disabled?: boolean;
  title?: string;
}

/** A few choices, side by side. */
export function Toggle<T extends string>({ label, value, options, onChange }: ChoiceProps<T>) {
  return (
    <fieldset class="toggle" aria-label={label}>
      {options.map(([option, text]) => (
        <button type="button" key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export function Select<T extends string>({ label, options, onChange, ...rest }: ChoiceProps<T>) {
  return (
    <label class="field">
      <span>{label}</span>
      <select aria-label={label} {...rest} onChange={(event) => onChange(event.currentTarget.value as T)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
