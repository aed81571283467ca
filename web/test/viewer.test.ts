// The built site in headless Chromium. Every visit also fails on any error or warning in the browser's console.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, type TestContext, test } from "node:test";
import { gzipSync } from "node:zlib";
import { compressed, cornell, sky, write } from "./files.ts";
import { flip, launch, output, renderNatively, repository, serve, site } from "./machine.ts";
import { Visit } from "./visit.ts";

const MOST_FLIP = 0.03;
const MOST_BYTES = 5_000_000;
/** Enough for the exposure and the GI to settle. */
const FRAMES = 32;
const MODES = ["off", "ambient", "naive", "classic", "screen", "hybrid", "reference"];
/** Variables that keep frames short. */
const QUICK = ["gi.mode=off", "shadow.size=256"];

const [host, browser] = await Promise.all([serve(), launch()]);
after(async () => {
  host.close();
  await browser.close();
});

async function begin(link: string[], prepare?: () => void): Promise<Visit> {
  const visit = await Visit.begin(browser, `${host.address}#${link.join("&")}`, prepare);
  await visit.frames(3);
  return visit;
}

function options(variables: string[]): string[] {
  return ["--frames", String(FRAMES), ...variables.flatMap((variable) => ["--set", variable])];
}

function assertAlike(t: TestContext, what: string, reference: string, picture: string): void {
  const error = flip(reference, picture);
  t.diagnostic(`${what}: FLIP ${error.toFixed(4)} (at most ${MOST_FLIP})`);
  assert.ok(error <= MOST_FLIP, `${what}: FLIP ${error}`);
}

test("the download is small", (t) => {
  const bytes = readdirSync(site).reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length, 0);
  t.diagnostic(`${bytes} bytes with gzip (at most ${MOST_BYTES})`);
  assert.ok(bytes <= MOST_BYTES);
});

test("the page opens on the built-in scene", async () => {
  await using visit = await begin([]);
  assert.equal(await visit.page.title(), "ssgi: built-in scene, hybrid");
  await visit.page.screenshot({ path: join(output, "page.png") });
});

test("a dropped scene runs in every mode, and its reloaded link shows the native hybrid picture", async (t) => {
  await using visit = await begin(QUICK);
  await visit.drop(cornell);
  await visit.hears("Opened cornell.glb");
  await visit.run("exposure.bias -1");
  await visit.drag({ x: 60, y: 230 }, { x: 90, y: 235 });
  await visit.link(/eye=/);
  const pictures: string[] = [];
  for (const [index, mode] of MODES.entries()) {
    await visit.press(String(index + 1));
    await visit.frames(4);
    assert.equal(await visit.page.title(), `ssgi: cornell.glb, ${mode}`);
    pictures.push(await visit.picture(mode));
  }
  // A mode that failed would leave the picture of the one before.
  assert.equal(new Set(pictures.map((path) => readFileSync(path, "base64"))).size, MODES.length);

  await visit.press("6");
  const link = await visit.link(/eye=.*gi\.mode=hybrid/);
  await visit.page.reload();
  await visit.hears("Opened cornell.glb");
  const picture = await visit.pictureAfter(FRAMES, "reloaded");

  const camera = ["eye", "target", "fov"].flatMap((name) => [`--${name}`, String(link.get(name))]);
  const native = (mode: string) =>
    renderNatively(mode, picture, [cornell, ...camera, ...options([...QUICK, "exposure.bias=-1", `gi.mode=${mode}`])]);
  assertAlike(t, "hybrid", native("hybrid"), picture);
  assert.ok(flip(native("screen"), picture) > MOST_FLIP, "the comparison cannot tell the modes apart");
});

test("compressed meshes and textures open, from a dropped folder and from picked files", async (t) => {
  await using visit = await begin(QUICK);
  const [draco, meshopt] = [await compressed("draco"), await compressed("meshopt")];
  const assertShown = async (name: string, path: string) => {
    await visit.hears(`Opened ${name}.gltf`);
    const picture = await visit.pictureAfter(FRAMES, name);
    assertAlike(t, name, renderNatively(name, picture, [path, ...options(QUICK)]), picture);
  };
  await visit.drop(dirname(draco));
  await assertShown("draco", draco);
  await visit.pick(meshopt);
  await visit.hears("meshopt.bin: the page does not have this file");
  await visit.pick(join(dirname(meshopt), "meshopt.bin"), join(dirname(meshopt), "maps/meshopt.ktx2"));
  await assertShown("meshopt", meshopt);
});

test("a scene, a sky and a pipeline open together, and another browser asks for them", async (t) => {
  const files = [
    cornell,
    sky(),
    ...["fog.toml", "fog.wgsl", "fog_light.wgsl"].map((name) => join(repository, "examples/pipelines", name)),
  ];
  let [link, picture] = ["", ""];
  {
    await using visit = await begin(QUICK);
    await visit.drop(...files);
    link = String(await visit.link(/scene=cornell.glb&sky=sky.hdr.*pipeline=fog.toml/));
    picture = await visit.pictureAfter(FRAMES, "sky");
  }
  const native = renderNatively("sky", picture, [
    cornell,
    "--env",
    files[1],
    "--pipeline",
    files[2],
    ...options(QUICK),
  ]);
  assertAlike(t, "sky", native, picture);

  await using visit = await begin([link]);
  assert.match(await visit.page.locator("#banner").innerText(), /cornell.glb, sky.hdr, fog.toml$/);
  await visit.drop(...files);
  await visit.hears("Opened cornell.glb");
  assertAlike(t, "followed", native, await visit.pictureAfter(FRAMES, "followed"));
});

test("the split view is in the link, and settings and timings download", async () => {
  await using visit = await begin([...QUICK, "compare=0.4", "b:gi.mode=ambient"]);
  await visit.press("x");
  await visit.link(/compare=0.4&flip=on.*b:gi.mode=ambient/);
  const saved = await visit.download("saved.toml", () => visit.run("save saved.toml"));
  assert.match(readFileSync(saved, "utf8"), /"shadow.size" = 256.*shown = true.*"gi.mode" = "ambient"/s);
  const timings = await visit.download("timings.csv", () => visit.run("b export timings.csv"));
  assert.match(readFileSync(timings, "utf8"), /"gi\/.*",true,[\d.]+,(?!0\.0+$)[\d.]+$/m);
});

test("one finger orbits and two zoom", async () => {
  await using visit = await begin([...QUICK, "eye=0,1,4", "target=0,1,0"]);
  const place = async (pattern: RegExp) =>
    String((await visit.link(pattern)).get("eye"))
      .split(",")
      .map(Number);
  const apart = (by: number) => [-by, by].map((offset) => ({ x: 90 + offset, y: 230 }));
  await visit.touch(apart(20), apart(30), apart(60));
  const [x, , z] = await place(/eye=0,1,(-|[0-3])/);
  await visit.touch([{ x: 40, y: 230 }], [{ x: 60, y: 230 }], [{ x: 120, y: 230 }]);
  const orbited = await place(/eye=-/);
  assert.ok(orbited[0] < x && orbited[2] < z, String(orbited));
});

test("bad links and files get a message, which stays text", async () => {
  await using visit = await begin([...QUICK, "scene=<img src=x>.glb"]);
  assert.match(await visit.page.locator("#banner").innerText(), /<img src=x>.glb$/);
  await visit.drop(write("<b>broken.glb", "glTF and no more"));
  await visit.hears("<b>broken.glb: ");
  assert.equal(await visit.page.locator("img, b").count(), 0);
  await visit.page.goto(`${host.address}#gi.mode=best`);
  await visit.hears(/^the link: .*best/);
});

test("an adapter without timestamps still draws", async () => {
  await using visit = await begin(QUICK, () => {
    Object.defineProperty(GPUAdapter.prototype, "features", { value: new Set() });
  });
  await visit.run("export timings.csv");
  await visit.hears("there are no GPU timings");
});

test("a browser without WebGPU is told so", async () => {
  await using visit = await Visit.begin(browser, host.address, () =>
    Reflect.deleteProperty(Navigator.prototype, "gpu"),
  );
  await visit.page.getByRole("heading", { name: "This page needs WebGPU" }).waitFor();
});
