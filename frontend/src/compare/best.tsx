// Which run of each model is best, and by what measure.
import { Badge, Callout } from "../components/status";
import type { BestJson } from "../data/generated";

/** The badges beside a run's name, one for each ranking that it wins. */
export function BestBadges({ run, verdicts }: { run: string; verdicts: BestJson[] }) {
  const won = verdicts.filter(({ best }) => best.includes(run));
  return won.map(({ best, measure, headline }) => {
    const title = measure === "placement" ? "best placement" : "fastest";
    return (
      <Badge key={headline} tone="tensorrt" title={headline}>
        {best.length > 1 ? `tied: ${title}` : title}
      </Badge>
    );
  });
}

export function BestRuns({ verdicts }: { verdicts: BestJson[] }) {
  if (verdicts.length === 0) return null;
  return (
    <section class="best-runs" aria-label="Best run">
      {verdicts.map(({ headline, notes }) => (
        <Callout key={headline}>
          <b>{headline}.</b>
          <div class="muted">{notes.join(" ")}</div>
        </Callout>
      ))}
    </section>
  );
}
