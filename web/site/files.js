// Files that are dropped, picked or downloaded. None leaves the browser.

import { element, link, showBanner, warn } from "./page.js";

/** @typedef {{path: string, bytes: Uint8Array<ArrayBuffer>}} Given */
/** @typedef {[path: string, file: Blob]} Named */

/** The store that lets a reloaded link find its files. Viewers at other paths of one site have their own. */
const KEPT = `ssgi ${new URL(".", import.meta.url).pathname}`;
/** A download may still be reading its address for this long. */
const DOWNLOAD_MS = 60_000;

/** @type {Given[][]} */
const drops = [];
/** @type {Map<string, Given["bytes"]>} */
const received = new Map();
/** What the store holds already. @type {WeakSet<Given["bytes"]>} */
const stored = new WeakSet();
let keeping = Promise.resolve();

/** The files of the oldest drop that the viewer has not taken. */
export function takeFiles() {
  return drops.shift() ?? [];
}

export function pickFiles() {
  element("input").click();
}

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/**
 * Leaves just these files in the store.
 * @param {string[]} paths
 */
export function keepFiles(paths) {
  keeping = keeping.then(() => store(paths)).catch((error) => warn(`cannot keep the files for a reload: ${error}`));
}

/** @param {string[]} paths */
async function store(paths) {
  const cache = await caches.open(KEPT);
  const old = await cache.keys();
  await Promise.all(old.filter((key) => !paths.includes(pathOf(key))).map((key) => cache.delete(key)));
  for (const path of paths) {
    const bytes = received.get(path);
    if (!bytes || (stored.has(bytes) && old.some((key) => pathOf(key) === path))) continue;
    await cache.put(`kept?${new URLSearchParams({ path })}`, new Response(bytes));
    stored.add(bytes);
  }
}

/** @param {Request} key */
function pathOf(key) {
  return new URL(key.url).searchParams.get("path") ?? "";
}

/** Makes the stored files the first drop, which the viewer takes without opening any. */
export async function restoreFiles() {
  /** @type {Given[]} */
  const files = [];
  drops.unshift(files);
  if (!link()) return;
  try {
    const cache = await caches.open(KEPT);
    for (const key of await cache.keys()) {
      const response = await cache.match(key);
      if (response) files.push(await read([pathOf(key), await response.blob()]));
    }
    for (const { bytes } of files) stored.add(bytes);
  } catch (error) {
    warn(`cannot read the files that were kept: ${error}`);
  }
}

/**
 * @param {Named} named
 * @returns {Promise<Given>}
 */
async function read([path, file]) {
  const buffer = await file.arrayBuffer().catch((error) => Promise.reject(`${path}: ${error}`));
  const bytes = new Uint8Array(buffer);
  received.set(path, bytes);
  return { path, bytes };
}

/** @param {Promise<Named[]>} listing */
async function receive(listing) {
  try {
    const [files, given] = [await listing, /** @type {Given[]} */ ([])];
    for (const file of files) {
      showBanner(`Reading ${file[0]} (${given.length + 1} of ${files.length})`);
      given.push(await read(file));
    }
    drops.push(given);
    showBanner();
  } catch (error) {
    showBanner(`Cannot read ${error}`);
  }
}

/**
 * A file, or all that are under a folder.
 * @param {FileSystemEntry} entry
 * @returns {Promise<Named[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [[entry.fullPath.slice(1), await new Promise((resolve, reject) => file.file(resolve, reject))]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Named[]} */
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}

/**
 * @param {DataTransferItem} item
 * @returns {Promise<Named[]>}
 */
async function filesOf(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return filesUnder(entry);
  return file ? [[file.name, file]] : [];
}

export function listenForFiles() {
  const picker = /** @type {HTMLInputElement} */ (element("input"));
  picker.addEventListener("change", () => {
    receive(Promise.resolve([...(picker.files ?? [])].map((file) => [file.name, file])));
    picker.value = "";
  });
  addEventListener("dragover", (event) => {
    event.preventDefault();
    showBanner("Drop a scene with its files, a sky, a set-up or settings");
  });
  addEventListener("dragleave", () => showBanner());
  addEventListener("drop", (event) => {
    event.preventDefault();
    receive(Promise.all([...(event.dataTransfer?.items ?? [])].map(filesOf)).then((lists) => lists.flat()));
  });
}
