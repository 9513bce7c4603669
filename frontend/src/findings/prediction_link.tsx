import { Button } from "../components/buttons";
import { go, showChange } from "../data/address";
import type { FindingJson } from "../data/generated";
import { NEEDS_SERVER, offline } from "../data/offline";

/** Opens a what-if, and says which. */
export function PredictionLink({ change, change_label }: Pick<FindingJson, "change" | "change_label">) {
  if (!change) return null;
  const predict = () => {
    showChange(change);
    go({ panel: undefined });
  };
  return (
    <Button disabled={offline} title={offline ? NEEDS_SERVER : undefined} onClick={predict}>
      Show the prediction for {change_label}
    </Button>
  );
}
