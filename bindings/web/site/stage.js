// The page's one device, and the canvas that it draws on.

import load, { openStage } from "./core.js";
import { canSuspend } from "./fibers.js";

/** After so many losses of the device, WebGPU is given up. */
const MOST_LOSSES = 3;

/**
 * @typedef {object} Stage
 * @property {import("./core.js").Stage} core
 * @property {HTMLCanvasElement} canvas
 * @property {string | undefined} lack Why there is no GPU engine.
 * @property {Promise<void>} lost It resolves if the device is ever lost.
 */

/** @type {Promise<unknown> | undefined} */
let loading;
/** @type {Promise<Stage> | undefined} */
let current;
let losses = 0;

/** `WebGpu` in `src/app/page/stage.rs`. */
async function findWebGpu() {
  if (losses >= MOST_LOSSES) {
    return { missing: "the GPU keeps failing" };
  } else if (!isSecureContext) {
    return { missing: "a browser has WebGPU only for pages from https or localhost" };
  }
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) {
    return { missing: "this browser has no WebGPU" };
  } else if (!canSuspend) {
    return { missing: "this browser's WebAssembly cannot wait for the GPU" };
  }
  const { vendor, architecture, description } = adapter.info;
  const name = description || `${vendor} ${architecture}`.trim() || "an unnamed GPU";
  return { present: { vendor, name, browser: navigator.userAgent } };
}

/** @returns {Promise<Stage>} */
async function open() {
  loading ??= load();
  const [webGpu] = await Promise.all([findWebGpu(), loading]);
  const canvas = document.createElement("canvas");
  const core = await openStage(canvas, JSON.stringify(webGpu));
  const loss = new Promise((resolve) => {
    canvas.addEventListener("webglcontextlost", resolve);
    canvas.getContext("webgpu")?.getConfiguration()?.device.lost.then(resolve);
  });
  const lost = loss.then(() => {
    losses += 1;
    current = undefined;
  });
  return { core, canvas, lack: webGpu.missing, lost };
}

/** The stage, which is another once its device has been lost. */
export function stage() {
  current ??= open();
  return current;
}
