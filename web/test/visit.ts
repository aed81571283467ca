// One visit to the page, by a user with a keyboard, fingers and files.

import assert from "node:assert/strict";
import { join } from "node:path";
import type { Browser, CDPSession, Page } from "playwright-core";
import { output } from "./machine.ts";

/** Only a hang takes this long. */
const PATIENCE_MS = 240_000;
/** Small, since the GPU is the CPU. The toolbar takes the upper half. */
const VIEWPORT = { width: 180, height: 300 };

type Point = { x: number; y: number };

declare global {
  var framesDrawn: number;
}

function countFrames(): void {
  globalThis.framesDrawn = 0;
  const own = GPUCanvasContext.prototype.getCurrentTexture;
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    globalThis.framesDrawn++;
    return own.call(this);
  };
}

export class Visit {
  readonly page: Page;
  readonly #input: CDPSession;
  /** The console's errors and warnings. WebGPU reports its faults as warnings. */
  readonly #complaints: string[] = [];

  private constructor(page: Page, input: CDPSession) {
    [this.page, this.#input] = [page, input];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.#complaints.push(String(error)));
    page.on("console", (line) => ["error", "warning"].includes(line.type()) && this.#complaints.push(line.text()));
  }

  /** In a profile of its own. `prepare` runs in the page before the page's own scripts. */
  static async begin(browser: Browser, address: string, prepare?: () => void): Promise<Visit> {
    const page = await browser.newPage({ viewport: VIEWPORT, hasTouch: true });
    const visit = new Visit(page, await page.context().newCDPSession(page));
    await page.addInitScript(countFrames);
    if (prepare) await page.addInitScript(prepare);
    await page.goto(address);
    return visit;
  }

  /** Fails if the browser complained, or the viewer reported an error that no test asked for. */
  async [Symbol.asyncDispose](): Promise<void> {
    const errors = await this.page.locator("#log .error").allTextContents();
    await this.page.close();
    assert.deepEqual([...this.#complaints, ...errors], []);
  }

  /** Waits for more frames, and then until nothing is loading. */
  async frames(count: number): Promise<void> {
    const hasStopped = this.page.locator("progress[hidden]");
    const isOver = (last: number) =>
      document.querySelector("progress[hidden]") ||
      (framesDrawn >= last && document.querySelector("[aria-busy=false]"));
    const first = await this.page.evaluate(() => framesDrawn);
    // One at a time, so that a slow machine is not taken for a hang.
    for (let frame = 1; frame <= count; frame++)
      await this.page.waitForFunction(isOver, first + frame, { polling: 50 });
    if (await hasStopped.count()) assert.fail(await this.page.locator("#cover").innerText());
  }

  /** Waits for a line in the viewer's log, and takes it out. */
  async hears(text: string | RegExp): Promise<void> {
    const line = this.page.locator("#log p", { hasText: text }).or(this.page.locator("#log .error")).first();
    const said = await line.evaluate((line) => line.parentNode?.removeChild(line).textContent ?? "");
    assert.ok(typeof text === "string" ? said.includes(text) : text.test(said), said);
  }

  /** Waits until the address has caught up with `pattern`, and returns what it holds. */
  async link(pattern: RegExp): Promise<URLSearchParams> {
    await this.page.waitForFunction((pattern) => pattern.test(location.hash), pattern, { polling: 100 });
    return new URLSearchParams((await this.page.evaluate(() => location.hash)).slice(1));
  }

  async press(key: string): Promise<void> {
    await this.page.keyboard.press(key);
    await this.frames(2);
  }

  /** Types a line in the console. */
  async run(line: string): Promise<void> {
    await this.press("Backquote");
    await this.page.keyboard.type(line);
    await this.press("Enter");
    await this.press("Backquote");
  }

  /** Drags files or folders in from the desktop. */
  async drop(...files: string[]): Promise<void> {
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await this.#input.send("Input.dispatchDragEvent", { type, x: 100, y: 150, data });
    }
  }

  async drag(from: Point, to: Point): Promise<void> {
    const { mouse } = this.page;
    await mouse.move(from.x, from.y);
    await mouse.down();
    await this.frames(2);
    await mouse.move(to.x, to.y);
    await this.frames(2);
    await mouse.up();
  }

  async pick(...files: string[]): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.page.keyboard.press("o")]);
    await chooser.setFiles(files);
  }

  /** Puts fingers down, moves them through the further places, and lifts them. */
  async touch(...places: Point[][]): Promise<void> {
    for (const [step, touchPoints] of [...places, []].entries()) {
      const type = step === 0 ? "touchStart" : step < places.length ? "touchMove" : "touchEnd";
      await this.#input.send("Input.dispatchTouchEvent", { type, touchPoints });
      // A finger that rests for a slow frame makes a long press.
      if (step > 0) await this.frames(2);
    }
  }

  /** Saves what `action` downloads, and returns its path. */
  async download(name: string, action: () => Promise<void>): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    await download.saveAs(join(output, name));
    return join(output, name);
  }

  /** The viewer's own screenshot, which has no panels in it. */
  picture(name: string): Promise<string> {
    return this.download(`${name}.png`, () => this.press("F12"));
  }

  /** The picture after exactly `count` frames from a fresh start, which is what `ssgi render --frames` saves. */
  async pictureAfter(count: number, name: string): Promise<string> {
    await this.press("z");
    for (const key of "r".padEnd(count, "n")) {
      await this.page.keyboard.press(key);
      await this.frames(1);
    }
    const path = await this.picture(name);
    await this.page.keyboard.press("z");
    return path;
  }
}
