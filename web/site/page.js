// The document, as the viewer uses it. Whatever it is told to show goes in as text.

const MOST_LOG_LINES = 50;

let isStopped = false;
let isUnsaved = false;
/** What the banner says while nothing more pressing does. */
let request = "";
/** @type {string | undefined} */
let pasted;

/** @param {string} selector */
export function element(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

export function canvas() {
  return /** @type {HTMLCanvasElement} */ (element("canvas"));
}

/**
 * Shows how far the start has come.
 * @param {string} stage
 * @param {number} [share] From 0 to 1, if it is known.
 */
export function showProgress(stage, share) {
  if (isStopped) return;
  element("#status").textContent = stage;
  if (share === undefined) element("progress").removeAttribute("value");
  else element("progress").setAttribute("value", String(share));
}

/**
 * Covers the canvas for good. Only the first cause is shown, since the rest follow from it.
 * @param {string} cause
 */
export function stop(cause, heading = "The viewer has stopped", advice = "Reload the page to start again.") {
  if (isStopped) return;
  [isStopped, isUnsaved] = [true, false];
  element("h1").textContent = heading;
  element("#status").textContent = cause;
  element("#advice").textContent = advice;
  element("progress").hidden = true;
  element("#cover").hidden = false;
  element("#banner").remove();
}

/**
 * Puts a passing note over the picture. Without one, the viewer's request comes back.
 * @param {string} [note]
 */
export function showBanner(note = request) {
  if (!isStopped) element("#banner").textContent = note;
}

/**
 * Keeps a request over the picture, until the empty one.
 * @param {string} message
 */
export function ask(message) {
  request = message;
  showBanner();
}

/**
 * @param {string} message
 * @param {boolean} isError
 */
export function announce(message, isError) {
  const [log, line] = [element("#log"), document.createElement("p")];
  line.textContent = message;
  line.classList.toggle("error", isError);
  log.append(line);
  if (log.childElementCount > MOST_LOG_LINES) log.firstElementChild?.remove();
}

/** @param {string} message */
export function warn(message) {
  console.warn(message);
}

/**
 * The viewer calls this after each frame.
 * @param {string} title
 * @param {boolean} isBusy
 * @param {boolean} hasUnsavedEdits
 */
export function showState(title, isBusy, hasUnsavedEdits) {
  if (isStopped) return;
  isUnsaved = hasUnsavedEdits;
  if (document.title !== title) document.title = title;
  if (canvas().ariaBusy !== String(isBusy)) canvas().ariaBusy = String(isBusy);
  if (!element("#cover").hidden) {
    element("#cover").hidden = true;
    canvas().focus();
  }
}

/** The view that the address holds. It is in the fragment, so no server sees it. */
export function link() {
  return location.hash.slice(1);
}

/** @param {string} fragment */
export function setLink(fragment) {
  if (fragment !== link()) history.replaceState(null, "", `#${fragment}`);
}

/** @param {string} text */
export function copy(text) {
  navigator.clipboard.writeText(text).catch((error) => warn(`cannot copy: ${error}`));
}

/** The text that was pasted since the last call. */
export function takePasted() {
  const text = pasted;
  pasted = undefined;
  return text;
}

/**
 * The browser keeps its shortcuts, but for those that the viewer has a use for.
 * @param {KeyboardEvent} event
 */
function isViewersKey({ key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey) return /^[adsyz=+\-0]$/i.test(key);
  return !metaKey && !altKey && !/^F([2-9]|10|11)$/.test(key);
}

export function listen() {
  canvas().addEventListener("keydown", (event) => isViewersKey(event) && event.preventDefault());
  for (const type of ["wheel", "contextmenu"]) {
    canvas().addEventListener(type, (event) => event.preventDefault(), { passive: false });
  }
  addEventListener("paste", (event) => {
    pasted = event.clipboardData?.getData("text/plain");
  });
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
  addEventListener("hashchange", () => location.reload());
}
