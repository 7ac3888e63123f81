// The files that the WebAssembly sees: those that the visitor has opened, and those that are kept between visits.

import { Store } from "./store.js";

/** A file is read whole into WebAssembly's memory, beside the world that it makes. */
const LARGEST_MIB = 256;
/** How long a download's address stays good, in milliseconds. */
const DOWNLOAD_TIME = 60_000;

/** @type {Map<string, Uint8Array>} */
const files = new Map();
export const store = new Store();

/** @param {string} name */
const isKept = (name) => name.includes("/");

/** @param {string} name */
export const isRule = (name) => /\.(rule|table|tree)$/i.test(name);

/**
 * @param {Blob} blob
 * @param {string} name
 */
export async function bytesOf(blob, name) {
  if (blob.size > LARGEST_MIB * 2 ** 20) {
    throw new Error(`${name}: it is past a browser's limit of ${LARGEST_MIB} MiB; open it on a desktop`);
  }
  const buffer = await blob.arrayBuffer().catch(() => {
    throw new Error(`${name}: it cannot be read; is it a folder?`);
  });
  return new Uint8Array(buffer);
}

/** @param {File} file */
export async function add(file) {
  files.set(file.name, await bytesOf(file, file.name));
}

export async function loadKept() {
  for (const { name, bytes } of await store.open()) {
    files.set(name, bytes);
  }
}

export function names() {
  return [...files.keys()];
}

/**
 * A pattern that was opened is read once. A rule stays, for the patterns that name it.
 * @param {string} name
 */
export function read(name) {
  const bytes = files.get(name);
  if (!isKept(name) && !isRule(name)) {
    files.delete(name);
  }
  return bytes;
}

/**
 * @param {string} name
 * @param {Uint8Array} borrowed Part of WebAssembly's memory.
 */
export function write(name, borrowed) {
  const bytes = borrowed.slice();
  if (isKept(name)) {
    files.set(name, bytes);
    store.change(name, bytes);
    return;
  }
  const link = document.createElement("a");
  link.download = name;
  // Of no known type, so that the browser neither shows it nor adds to its name.
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_TIME);
}

/** @param {string} name */
export function remove(name) {
  if (files.delete(name)) {
    store.change(name, null);
  }
}
