// Bundles every *.test.ts into one script, which Deno and Node.js 20 can both run.
import { readdirSync } from "node:fs";
import { build } from "esbuild";

const files = readdirSync("tests").filter((name) => name.endsWith(".test.ts"));

await build({
  stdin: { contents: files.map((name) => `import "./${name}";`).join("\n"), resolveDir: "tests" },
  inject: ["tests/made_up_browser.ts"],
  bundle: true,
  platform: "node",
  format: "esm",
  sourcemap: "inline",
  outfile: "build/tests.js",
  logLevel: "warning",
});
