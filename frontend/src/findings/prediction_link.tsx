import { Button } from "../components/buttons";
import { CHANGE_KEYS, go, type Params, showChange } from "../data/address";
import type { FindingJson } from "../data/generated";
import { NEEDS_SERVER, offline, prediction } from "../data/offline";
import { currentRun } from "../data/runs";

function isExported(change: Params): boolean {
  const isOfThisRun = prediction?.run === currentRun.value?.name;
  return isOfThisRun && CHANGE_KEYS.every((key) => prediction?.[key] === change[key]);
}

/** A button that opens a what-if, and names its change. */
export function PredictionLink({ change, change_label }: Pick<FindingJson, "change" | "change_label">) {
  if (!change) return null;
  const predict = () => {
    showChange(change);
    go({ panel: undefined });
  };
  const needsServer = offline && !isExported(change);
  return (
    <Button disabled={needsServer} title={needsServer ? NEEDS_SERVER : undefined} onClick={predict}>
      Show the prediction for {change_label}
    </Button>
  );
}
