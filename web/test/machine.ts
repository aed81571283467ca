// What scripts/web provides: the site, a browser, the native program, and Python for a static host and for FLIP.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run scripts/dev test-web`);
  return value;
}

export const repository = join(import.meta.dirname, "../..");
export const site = join(setting("WORK"), "site");
/** The tests' files and pictures stay here afterwards. */
export const output = join(setting("WORK"), "test");
rmSync(output, { recursive: true, force: true });
mkdirSync(output);

/** Serves the site with no special headers, and below the root, as GitHub Pages does. */
export async function serve(): Promise<{ address: string; close: () => void }> {
  const words = ["-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", setting("WORK")];
  const server = spawn(setting("PYTHON"), words, { stdio: ["ignore", "pipe", "ignore"] });
  const [greeting] = await once(server.stdout, "data");
  return { address: `http://127.0.0.1:${/port (\d+)/.exec(String(greeting))?.[1]}/site/`, close: () => server.kill() };
}

/** With WebGPU on the CPU, and no traffic of its own. */
export function launch(): Promise<Browser> {
  const args = [
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    // Compiling a tracing shader for the CPU can outlast it.
    "--disable-gpu-watchdog",
    "--disable-quic",
  ];
  return chromium.launch({ executablePath: setting("CHROMIUM"), args });
}

/** Renders natively at the size of the PNG file `like`, and returns the path of the picture. */
export function renderNatively(name: string, like: string, words: string[]): string {
  const [header, path] = [readFileSync(like), join(output, `${name}.native.png`)];
  const size = `${header.readUInt32BE(16)}x${header.readUInt32BE(20)}`;
  execFileSync(setting("SSGI"), ["render", ...words, "--size", size, "-o", path], { stdio: "pipe" });
  return path;
}

/** The mean FLIP error between two PNG files. */
export function flip(reference: string, picture: string): number {
  const program = "import sys, flip_evaluator; print(flip_evaluator.evaluate(*sys.argv[1:], 'LDR')[1])";
  return Number.parseFloat(execFileSync(setting("PYTHON"), ["-c", program, reference, picture], { encoding: "utf8" }));
}
