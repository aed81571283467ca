// Gives each WGSL file in a folder to Dawn, Chromium's WebGPU, on a device with default limits and no GPU behind it.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { create } from "webgpu";

/** Why a browser would refuse the shader or warn of it, if it would. */
async function complaint(device: GPUDevice, code: string): Promise<string | undefined> {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  // Only a pipeline is held to the limits on bindings and workgroup memory.
  if (code.includes("@compute")) {
    device.createComputePipeline({ layout: "auto", compute: { module } });
  }
  const error = await device.popErrorScope();
  const { messages } = await module.getCompilationInfo();
  return error?.message ?? Array.from(messages).find(({ type }) => type !== "info")?.message;
}

const folder = process.argv[2];
const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter())?.requestDevice();
if (folder === undefined || device === undefined) {
  console.error(folder === undefined ? "usage: node tint.ts FOLDER" : "Dawn gave no adapter");
  process.exit(2);
}

const names = readdirSync(folder).filter((name) => name.endsWith(".wgsl"));
// Many flags leave a shader as it is.
const byCode = Map.groupBy(names, (name) => readFileSync(join(folder, name), "utf8"));
let failed = 0;
for (const [code, alike] of byCode) {
  const cause = await complaint(device, code);
  if (cause !== undefined) {
    console.error(`${alike[0]}: ${cause}`);
    failed += alike.length;
  }
}
console.log(`Tint: ${names.length - failed} passed, ${failed} failed`);
// Dawn keeps the process alive while `gpu` is.
process.exit(failed > 0 || names.length === 0 ? 1 : 0);
