// The licence notices of the npm packages in a bundle.
import { readdirSync, readFileSync } from "node:fs";

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const RULE = "=".repeat(100);

/** The folder of each package that esbuild read for these bundles. */
export function packagesIn(bundles) {
  const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  return inputs.flatMap((path) => path.match(PACKAGE_FOLDER) ?? []);
}

/** Each package's title and notice. Its dependencies count too: dagre has graphlib built in, unseen by esbuild. */
export function noticesOf(packages) {
  const folders = new Set(packages);
  for (const folder of folders) {
    const { dependencies = {} } = readJson(`${folder}/package.json`);
    for (const name of Object.keys(dependencies)) folders.add(`node_modules/${name}`);
  }
  return [...folders].sort().map(noticeOf);
}

function noticeOf(folder) {
  const { name, version } = readJson(`${folder}/package.json`);
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} has no licence file.`);
  return [`${name} ${version}`, readFileSync(`${folder}/${file}`, "utf8")];
}

export function asText(notices) {
  return notices.map(([title, text]) => `${RULE}\n${title}\n${RULE}\n\n${text.trim()}\n\n`).join("");
}
