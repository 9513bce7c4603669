// Shares of a whole, for the Time and Engine layers panels.
import { Bar, Swatch } from "../components/bar";
import { percent } from "../format";
import "./breakdown.css";

export interface Part {
  label: string;
  value: number;
  color: string;
  /** Shown before the share: a time, a count or both. */
  amount: string;
}

/** One bar, and a line for each of its parts. */
export function Breakdown({ parts }: { parts: Part[] }) {
  const whole = parts.reduce((sum, part) => sum + part.value, 0);
  return (
    <div class="breakdown">
      <Bar parts={parts} />
      <ul>
        {parts.map(({ label, value, color, amount }) => (
          <li key={label}>
            <span>
              <Swatch color={color} />
              {label}
            </span>
            <span class="muted">{amount}</span>
            <span>{percent(value, whole)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
