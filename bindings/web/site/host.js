// What the WebAssembly asks of the page: turns for its fibers, the time, and a ceiling on memory.

import { runJob } from "./core.js";
import { canSuspend as hasPromiseIntegration } from "./fibers.js";

const GIB = 2 ** 30;
/** WebAssembly has four, and its arrays grow by doubling and cannot be moved together. */
const MOST_MEMORY = GIB;
const SHARE_OF_DEVICE = 0.25;

/** @type {(() => void)[]} */
const queued = [];
const channel = new MessageChannel();
channel.port1.onmessage = () => queued.shift()?.();

/** @type {Set<() => void>} */
const waiting = new Set();

/** @type {(why: string) => void} */
let announceCrash;
/** It gives the cause, if the WebAssembly ever has to stop for good. @type {Promise<string>} */
export const crashed = new Promise((resolve) => {
  announceCrash = resolve;
});
export let hasCrashed = false;

/** @param {string} why */
export function crash(why) {
  hasCrashed = true;
  announceCrash(why);
}

/**
 * The message of an error. One that has cut WebAssembly short has left its memory in no known state.
 * @param {unknown} error
 */
export function explain(error) {
  if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
    crash("it ran out of memory");
  }
  return error instanceof Error ? error.message : String(error);
}

export function canSuspend() {
  return hasPromiseIntegration;
}

export function now() {
  return performance.now();
}

export function memoryCeiling() {
  const device = "deviceMemory" in navigator ? Number(navigator.deviceMemory) * GIB : Infinity;
  return Math.min(MOST_MEMORY, SHARE_OF_DEVICE * device);
}

/**
 * Lets the browser take input and draw. A timer would do, but takes 4 ms at least.
 * @returns {Promise<void>}
 */
export function nextTask() {
  return new Promise((resolve) => {
    queued.push(resolve);
    channel.port2.postMessage(null);
  });
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function wait(milliseconds) {
  if (milliseconds === 0) {
    return nextTask();
  }
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      waiting.delete(end);
      resolve();
    };
    const timer = setTimeout(end, Math.ceil(milliseconds));
    waiting.add(end);
  });
}

export function wake() {
  waiting.forEach((end) => end());
}

export function startFiber() {
  nextTask().then(runJob).catch(explain);
}
