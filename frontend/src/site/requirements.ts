// Imported first. If this throws, nothing is downloaded, and index.html's own message shows.

const NEEDED = ["WebAssembly", "Worker", "TransformStream", "HTMLDialogElement"] as const;

for (const name of NEEDED) if (!globalThis[name]) throw new Error(`This browser has no ${name}.`);
