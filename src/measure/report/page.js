// @ts-check

/**
 * @typedef {"picture" | "indirect" | "error"} Layer
 * @typedef {Record<Layer, string>} Files
 * @typedef {{mode: string, error: number, energy: number, flip: number, gi_ms: number, still_error: number,
 *   flicker: ?number, settle_frames: ?number, files: Files}} Row
 * @typedef {{noise: number, samples: number, seconds: number, paths_per_second: number, rays_per_second: number,
 *   files: Files}} Reference
 * @typedef {{name: string, motion: string, time: number, reference: Reference, modes: Record<string, Row>}} Camera
 * @typedef {{label: string, gi_ms: number, error: ?number}} Trial
 * @typedef {{budget_ms: number, best: ?Trial, trials: Trial[]}} Search
 * @typedef {{scene: string, adapter: string, size: number[], frames: number, cameras: Camera[], budget: ?Search}} Report
 */

const TRUTH = "path traced";
/** @type {Layer[]} */
const LAYERS = ["picture", "indirect", "error"];
/** @type {Record<string, string>} */
const COLORS = {
  off: "#9aa3ad", ambient: "#c792ea", naive: "#f07178", classic: "#ffb454", screen: "#59c2ff", hybrid: "#7fd962",
  reference: "#ffffff",
};
/** The plot's area within its view box. */
const AREA = { left: 50, right: 500, top: 20, bottom: 275 };

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const control = (id) => /** @type {HTMLSelectElement} */ (byId(id));
/** @param {number} share */
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;

/** @type {{report: Report, pictures: Record<string, string>}} */
const { report, pictures } = JSON.parse(byId("data").textContent ?? "");
const chosenCamera = () => report.cameras[control("camera").selectedIndex];

/**
 * Fills a new element. Strings among its children become text, never markup.
 * @param {Element} element @param {Record<string, string | number>} attributes @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.append(...children);
  return element;
}

/** @typedef {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element} Maker */
/** @type {Maker} */
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
/** @type {Maker} */
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {Camera} camera @returns {Record<string, Row | Reference>} */
const sources = (camera) => ({ ...camera.modes, [TRUTH]: camera.reference });

function showWipe() {
  const layer = /** @type {Layer} */ (control("layer").value);
  for (const side of ["left", "right"]) {
    const label = control(side).value;
    byId(`${side}-picture`).setAttribute("src", pictures[sources(chosenCamera())[label].files[layer]]);
    byId(`${side}-caption`).textContent = label;
  }
  byId("legend").hidden = layer !== "error";
}

/** @param {Camera} camera */
function showTable(camera) {
  /** @type {[string, (row: Row) => string][]} */
  const columns = [
    ["GI ms", (row) => row.gi_ms.toFixed(3)],
    ["error", (row) => percent(row.error)],
    ["energy", (row) => row.energy.toFixed(2)],
    ["FLIP", (row) => row.flip.toFixed(3)],
    ["flicker", (row) => (row.flicker === null ? "-" : percent(row.flicker, 2))],
    ["settles", (row) => String(row.settle_frames ?? "not yet")],
  ];
  if (camera.motion !== "still") columns.push(["if still", (row) => percent(row.still_error)]);
  byId("heading").replaceChildren(html("tr", {}, html("th", {}, "mode"), ...columns.map(([name]) => html("th", {}, name))));
  byId("rows").replaceChildren(...Object.entries(camera.modes).map(([label, row]) => html(
    "tr", {},
    html("td", { style: `color: ${COLORS[row.mode]}` }, label),
    ...columns.map(([, cell]) => html("td", {}, cell(row))),
  )));
}

/** Round numbers from 0 to about `most`. @param {number} most */
function ticks(most) {
  // The slack keeps an error of 100.001% from adding a step.
  const reach = 0.99 * (most || 1);
  const rough = reach / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil(reach / step) + 1 }, (_, index) => Number((index * step).toPrecision(3)));
}

/** @param {Camera} camera */
function showPlot(camera) {
  const rows = Object.entries(camera.modes).map(([label, row]) => ({ label, ...row }));
  // A search's figures are over all cameras, so they belong beside one camera's only if there is no other.
  const trials = (report.cameras.length === 1 && report.budget?.trials.filter((trial) => trial.error !== null)) || [];
  const { noise } = camera.reference;
  const times = ticks(Math.max(...[...rows, ...trials].map((point) => point.gi_ms)));
  const errors = ticks(Math.max(noise, ...[...rows, ...trials].map((point) => point.error ?? 0)));
  const { left, right, top, bottom } = AREA;
  /** @param {number} ms */
  const x = (ms) => left + ((right - left) * ms) / Math.max(...times);
  /** @param {number} error */
  const y = (error) => bottom - ((bottom - top) * error) / Math.max(...errors);
  /** @param {Trial} point @param {number} r @param {string} fill */
  const dot = ({ label, gi_ms, error }, r, fill) => svg(
    "circle", { cx: x(gi_ms), cy: y(error ?? 0), r, fill },
    svg("title", {}, `${label}: ${percent(error ?? 0)} in ${gi_ms.toFixed(3)} ms`),
  );
  /** A variant is marked with its values alone. @param {Row & Trial} row */
  const caption = ({ label, mode, gi_ms, error }) => svg(
    "text", { x: x(gi_ms), y: y(error) + (label === mode ? -9 : 17), "text-anchor": "middle", style: `fill: ${COLORS[mode]}` },
    label === mode ? mode : label.split(" ").slice(1).map((change) => change.split("=")[1]).join(", "),
  );
  const limits = report.budget && x(report.budget.budget_ms) <= right ? [x(report.budget.budget_ms)] : [];
  byId("plot").replaceChildren(
    ...times.flatMap((ms) => [
      svg("line", { x1: x(ms), x2: x(ms), y1: top, y2: bottom }),
      svg("text", { x: x(ms), y: bottom + 17, "text-anchor": "middle" }, String(ms)),
    ]),
    ...errors.flatMap((error) => [
      svg("line", { x1: left, x2: right, y1: y(error), y2: y(error) }),
      svg("text", { x: left - 9, y: y(error) + 4, "text-anchor": "end" }, `${Number((100 * error).toPrecision(3))}%`),
    ]),
    svg("text", { x: (left + right) / 2, y: bottom + 38, "text-anchor": "middle" }, "GI milliseconds"),
    svg("rect", { class: "floor", x: left, y: y(noise), width: right - left, height: bottom - y(noise) }),
    svg("line", { class: "floor", x1: left, x2: right, y1: y(noise), y2: y(noise) }),
    svg("text", { x: right, y: top - 7, "text-anchor": "end" }, `shaded: the reference's noise, ${percent(noise)}`),
    ...limits.map((at) => svg("line", { class: "limit", x1: at, x2: at, y1: top, y2: bottom })),
    ...trials.map((trial) => dot(trial, 2.5, "#68707a")),
    ...rows.flatMap((row) => [dot(row, row.label === row.mode ? 5 : 3.5, COLORS[row.mode]), caption(row)]),
  );
}

function showCamera() {
  const camera = chosenCamera();
  const { noise, samples, seconds, paths_per_second, rays_per_second } = camera.reference;
  byId("reference").textContent =
    `The view is ${camera.motion}, at ${camera.time.toFixed(2)} s. Path traced with ${samples} samples per pixel in ` +
    `${seconds.toFixed(1)} s (${(paths_per_second / 1e6).toFixed(2)} million paths and ` +
    `${(rays_per_second / 1e6).toFixed(2)} million rays a second). Its noise is ${percent(noise)}: an exact picture ` +
    `would score that error.`;
  byId("sheet").replaceChildren(...Object.entries(sources(camera)).flatMap(([label, { files }]) => [
    html("p", { class: "note" }, `${label}: picture, indirect light, error map`),
    ...LAYERS.map((layer) => html("img", { src: pictures[files[layer]], alt: `${label}: ${layer}` })),
  ]));
  showTable(camera);
  showPlot(camera);
  showWipe();
}

/** @param {Search} search */
function verdict({ budget_ms, best, trials }) {
  return best
    ? `The most accurate of ${trials.length} settings within ${budget_ms} ms is ${best.label}, saved as budget.toml.`
    : `None of ${trials.length} settings fits in ${budget_ms} ms.`;
}

function start() {
  document.title = byId("scene").textContent = `GI against a path tracer: ${report.scene}`;
  byId("setup").textContent = `${report.adapter}, ${report.size.join("x")}, ${report.frames} frames`;
  byId("budget").textContent = report.budget && verdict(report.budget);
  byId("wipe").style.maxWidth = `${(80 * report.size[0]) / report.size[1]}vh`;
  byId("camera").append(...report.cameras.map((camera) => new Option(camera.name)));
  for (const side of ["left", "right"]) {
    byId(side).append(...Object.keys(sources(chosenCamera())).map((label) => new Option(label)));
  }
  const [[best]] = Object.entries(chosenCamera().modes).sort(([, a], [, b]) => a.error - b.error);
  control("left").value = best;
  control("right").value = TRUTH;

  byId("camera").onchange = showCamera;
  ["layer", "left", "right"].forEach((id) => (byId(id).onchange = showWipe));
  byId("split").oninput = () => byId("wipe").style.setProperty("--split", `${control("split").value}%`);
  showCamera();
}

start();
