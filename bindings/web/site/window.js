// The whole window, as `index.html` shows it.

import { openWindow } from "./core.js";
import { find } from "./dom.js";
import * as files from "./files.js";
import { crashed, explain } from "./host.js";
import { Keyboard } from "./keyboard.js";
import { listenToPointer } from "./pointer.js";
import { stage } from "./stage.js";
import { View } from "./view.js";

const area = find(document, "#window", HTMLElement);
const cover = find(document, "#cover", HTMLElement);
const picker = find(document, "#picker", HTMLInputElement);
const site = location.origin + location.pathname;

/** @type {View | undefined} */
let view;
/** Input that came before there was a view. @type {import("./view.js").Input[]} */
const early = [];
let isReadingClipboard = false;

/** @param {import("./view.js").Input} input */
function send(input) {
  if (view) {
    view.send(input);
  } else {
    early.push(input);
  }
}

const keyboard = new Keyboard(find(document, "#keyboard", HTMLInputElement), send);

/** @param {string} text */
function giveUp(text) {
  find(cover, "p", HTMLElement).textContent = text;
  find(cover, "progress", HTMLElement).hidden = true;
  find(cover, "button", HTMLElement).hidden = false;
  cover.hidden = false;
}

/** @param {Iterable<File>} chosen */
async function openFiles(chosen) {
  const patterns = [];
  for (const file of [...chosen]) {
    try {
      await files.add(file);
    } catch (error) {
      send({ error: explain(error) });
      continue;
    }
    if (files.isRule(file.name)) {
      send({ notice: `patterns and the World panel can now name the rule in ${file.name}` });
    } else {
      patterns.push(file.name);
    }
  }
  send({ files: patterns });
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const isLink = text.startsWith(`${site}#`);
    if (isLink) {
      history.replaceState({ isOpened: true }, "", text);
    }
    send({ error: `the browser keeps its clipboard to itself${isLink ? ", so the link is in the address bar" : ""}` });
  }
}

async function readClipboard() {
  isReadingClipboard = true;
  try {
    send({ clipboard: await navigator.clipboard.readText() });
  } catch {
    send({ clipboard: null });
  }
}

/** A browser allows this only for some seconds after a key or a click, and the key may have waited behind a long command. */
function chooseFiles() {
  try {
    picker.showPicker();
  } catch {
    send({ error: "the browser refuses to show its files now; try again, or drop a file here" });
  }
}

function toggleFullScreen() {
  const change = document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen?.();
  change?.catch(() => send({ error: "the browser refuses full screen" }));
}

/** @param {import("./view.js").Output} output */
function serveRequests(output) {
  if (document.title !== output.title) {
    document.title = output.title;
  }
  keyboard.isTyping = output.isTyping;
  if (output.copied !== null) {
    copy(output.copied);
  }
  if (output.wantsClipboard && !isReadingClipboard) {
    readClipboard();
  }
  isReadingClipboard = output.wantsClipboard;
  if (output.wantsFiles) {
    chooseFiles();
  }
  if (output.wantsFullScreen) {
    toggleFullScreen();
  }
}

/** The page's address, if it has a world that has yet to be opened. After a reload, that world is among the kept tabs. */
function takeLink() {
  const isKept = history.state?.isOpened && files.names().some((name) => name.endsWith(".tabs"));
  history.replaceState({ isOpened: true }, "");
  return location.hash.length > 1 && !isKept ? location.href : undefined;
}

/** Shows the window until its device is lost. */
async function show() {
  const { core, canvas, lost } = await stage();
  const shown = new View(area, (output, size) => {
    // Each of the canvas's pixels is one of the screen's, at any density.
    canvas.style.width = size ? `${size[0] / devicePixelRatio}px` : canvas.style.width;
    canvas.style.height = size ? `${size[1] / devicePixelRatio}px` : canvas.style.height;
    cover.hidden = true;
    serveRequests(output);
  });
  const engine = new URLSearchParams(location.search).get("engine") ?? "auto";
  await shown.start((redraw) => openWindow(core, site, takeLink(), engine, redraw));
  area.replaceChildren(canvas);
  view = shown;
  if (matchMedia("(pointer: coarse)").matches) {
    send("touchable");
  }
  early.splice(0).forEach(send);
  await lost;
  view = undefined;
  await shown.stop();
  await shown.free();
}

function listen() {
  listenToPointer(area, send, () => true);
  // The hidden field keeps the focus. A phone gives it a keyboard only during a touch.
  area.addEventListener("mousedown", (event) => event.preventDefault());
  area.addEventListener("pointerup", () => keyboard.focus());
  keyboard.focus();
  picker.addEventListener("change", async () => {
    await openFiles(picker.files ?? []);
    picker.value = "";
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const dropped = event.dataTransfer;
    return dropped?.files.length ? openFiles(dropped.files) : send({ open: dropped?.getData("text/plain") ?? "" });
  });
  addEventListener("paste", (event) => {
    event.preventDefault();
    const pasted = event.clipboardData;
    return pasted?.files.length ? openFiles(pasted.files) : send({ paste: pasted?.getData("text/plain") ?? "" });
  });
  addEventListener("hashchange", () => {
    const link = takeLink();
    return link && send({ open: link });
  });
  document.addEventListener("visibilitychange", () => document.hidden && view?.keep());
  addEventListener("pagehide", () => view?.stop());
  addEventListener("beforeunload", (event) => {
    if (view?.hasEditsToKeep || files.store.hasUnwrittenEdits) {
      event.preventDefault();
    }
    view?.keep();
  });
  find(cover, "button", HTMLElement).addEventListener("click", () => location.reload());
}

/** @param {string} why */
function cannotKeep(why) {
  send({ error: `this browser does not keep the tabs (${why}), so save your work before you leave` });
}

listen();
crashed.then((why) => giveUp(`vastlife has stopped: ${why}. Your tabs come back when you reload.`));
files.store.onFailure = cannotKeep;
try {
  await Promise.all([files.loadKept().catch((error) => cannotKeep(explain(error))), stage()]);
  for (;;) {
    await show();
    send({ error: "the GPU device was lost, so the window has started again with its tabs" });
  }
} catch (error) {
  giveUp(`vastlife cannot run here: ${explain(error)}.`);
}
