// Checks the browser, then downloads and starts the viewer.

import { listenForFiles, restoreFiles } from "./files.js";
import { listen, showProgress, stop } from "./page.js";

/** Why there is no WebGPU, if there is none. */
async function lackOfWebGpu() {
  if (!isSecureContext) return "Browsers offer it only over HTTPS and on localhost.";
  if (!navigator.gpu) return "This browser does not have it.";
  if (!(await navigator.gpu.requestAdapter())) return "This browser has it, but found no GPU that it can use.";
  return undefined;
}

/** @param {string} name */
async function fetchBeside(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`${name}: the server answered ${response.status}`);
  return new Response(response.body);
}

/** The size comes from a file, since a compressing host gives the length of the compressed bytes. */
async function downloadViewer() {
  const [size, module] = await Promise.all([fetchBeside("size.json"), fetchBeside("ssgi_bg.wasm")]);
  const total = Number(await size.json());
  let bytes = 0;
  const counter = new TransformStream({
    transform(/** @type {Uint8Array} */ chunk, controller) {
      bytes += chunk.length;
      showProgress("Downloading the viewer", bytes / total);
      controller.enqueue(chunk);
    },
  });
  // With its own type, the module compiles as it arrives, whatever the host calls it.
  return new Response(module.body?.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}

async function start() {
  const lack = await lackOfWebGpu();
  if (lack) {
    const advice = "Try a recent Chrome, Edge, Firefox or Safari, with hardware acceleration on.";
    return stop(lack, "This page needs WebGPU", advice);
  }
  listen();
  listenForFiles();
  /** @type {[{default: (options: {module_or_path: Response}) => Promise<unknown>}, Response, unknown]} */
  const [{ default: run }, module] = await Promise.all([
    import(new URL("ssgi.js", import.meta.url).href),
    downloadViewer(),
    restoreFiles(),
  ]);
  await run({ module_or_path: module });
  showProgress("Starting");
}

// Running out of memory ends the module without a word from it.
addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) stop(`It may have run out of memory (${error.message}).`);
});
start().catch((error) => stop(String(error), "The viewer could not start"));
