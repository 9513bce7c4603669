// What `fix` did to the model of this run.
import { Button } from "../components/buttons";
import { Loaded } from "../components/status";
import { useRoute } from "../data/api";
import type { RewriteJson } from "../data/generated";
import { integer, plural } from "../format";
import { showNodes, showOverlay } from "../graph/navigate";

function Rewrite({ rule, sentence, count, ops }: RewriteJson) {
  return (
    <li>
      <b>{rule}</b> × {integer(count)}. <span class="muted">{sentence}</span>{" "}
      {ops.length > 0 && (
        <Button look="link" onClick={() => showNodes(`Made by ${rule}`, ops)}>
          Show its {plural(ops.length, "op")} →
        </Button>
      )}
    </li>
  );
}

export function Rewrites() {
  return (
    <Loaded answer={useRoute("rewrites")}>
      {({ rewrites }) => (
        <section class="rewrites" aria-label="Rewrites">
          <p class="toolbar">
            <b>This model was rewritten by tftrt-board fix.</b>
            <Button look="link" onClick={() => showOverlay("rewrite")}>
              Colour the graph by rewrite →
            </Button>
          </p>
          <ul>
            {rewrites.map((rewrite) => (
              <Rewrite key={rewrite.rule} {...rewrite} />
            ))}
          </ul>
        </section>
      )}
    </Loaded>
  );
}
