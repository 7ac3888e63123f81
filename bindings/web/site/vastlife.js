// The `<vast-life>` element, which shows a pattern in any page. `docs/embedding.md` describes it.

import { Controls } from "./controls.js";
import { openEmbedded } from "./core.js";
import { bytesOf } from "./files.js";
import { crashed, explain } from "./host.js";
import { listenToPointer } from "./pointer.js";
import { stage } from "./stage.js";
import { View } from "./view.js";

/**
 * A number, or a `BigInt` if a number could not hold it exactly.
 * @param {string} digits
 */
function count(digits) {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

/**
 * Text without the indentation that all its lines share.
 * @param {string} text
 */
function unindented(text) {
  const lines = text.replace(/^\s*\n/, "").trimEnd().split("\n");
  const indents = lines.filter((line) => line.trim() !== "").map((line) => line.search(/\S/));
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines.map((line) => line.slice(shared)).join("\n");
}

/** @param {string} address */
async function download(address) {
  const response = await fetch(address).catch(() => {
    throw new Error(`${address}: it cannot be fetched`);
  });
  if (!response.ok) {
    throw new Error(`${address}: the server answers ${response.status}`);
  }
  return bytesOf(await response.blob(), address);
}

/**
 * Resolves once a view has done what it was sent, and rejects if any of that failed.
 * @param {View} view
 * @param {import("./view.js").Input[]} inputs
 */
async function carryOut(view, inputs) {
  ["dismiss", ...inputs].forEach((input) => view.send(input));
  const output = await view.settled();
  if (output.error !== null) {
    throw new Error(output.error);
  }
  return output;
}

export class VastLife extends HTMLElement {
  static observedAttributes = ["src", "engine"];

  #controls = new Controls(this, (input) => this.#view?.send(input));
  /** @type {View | undefined} */
  #view;
  /** @type {import("./view.js").Output | undefined} */
  #output;
  #isInSight = false;
  #sight = new IntersectionObserver((entries) => this.#see(entries[entries.length - 1].isIntersecting));
  #text = new MutationObserver(() => this.#reload());
  /** Loading and the calls that follow it happen one after another. @type {Promise<unknown>} */
  #last = Promise.resolve();
  #isReloadDue = false;
  /** @type {() => void} */
  #announceConnection = () => {};
  /** @type {Promise<void>} */
  #ready = new Promise((resolve) => {
    this.#announceConnection = () => resolve(this.#ready);
  });

  constructor() {
    super();
    // An error is shown in the element, so a page need not await this.
    this.#ready.catch(() => {});
    const send = (/** @type {import("./view.js").Input} */ input) => this.#view?.send(input);
    // A reader who scrolls past must not be caught.
    listenToPointer(this.#controls.picture, send, (event) => event.ctrlKey || this.matches(":focus-within"));
  }

  /** It resolves once the pattern is there and counted, and rejects if it cannot be shown. */
  get ready() {
    this.#noticeChanges();
    return this.#ready;
  }

  get generation() {
    return this.#output && count(this.#output.generation);
  }

  get population() {
    return this.#output && count(this.#output.population);
  }

  /** The engine that holds the pattern now. Setting it sets the attribute. */
  get engine() {
    return this.#output?.engine ?? this.#askedEngine;
  }

  set engine(/** @type {string} */ name) {
    this.setAttribute("engine", name);
  }

  /**
   * Pauses, and steps so many generations.
   * @param {number | bigint | string} generations
   */
  advance(generations = 1) {
    const ready = this.ready;
    return this.#inTurn(async () => {
      const steps = Number.isInteger(generations) || /^\d+$/.test(String(generations)) ? BigInt(generations) : -1n;
      if (steps < 0) {
        throw new TypeError(`${generations} is no whole number of generations`);
      }
      await ready;
      const view = this.#view;
      if (view === undefined) {
        throw new Error("the pattern has been closed");
      }
      const goal = String(BigInt((await carryOut(view, [{ run: false }])).generation) + steps);
      const { generation } = await carryOut(view, [{ goTo: goal }]);
      if (generation !== goal) {
        throw new Error(`it was stopped at generation ${generation}`);
      }
    });
  }

  connectedCallback() {
    this.#sight.observe(this);
    this.#text.observe(this, { childList: true, characterData: true, subtree: true });
    if (this.#view === undefined) {
      this.#reload();
    }
    this.#announceConnection();
  }

  disconnectedCallback() {
    this.#sight.disconnect();
    this.#text.disconnect();
    // An element that is only moved keeps its world.
    queueMicrotask(() => this.isConnected || this.#close());
  }

  /**
   * @param {string} name
   * @param {string | null} before
   * @param {string | null} after
   */
  attributeChangedCallback(name, before, after) {
    const view = this.#view;
    if (!this.isConnected || before === after) {
      return;
    } else if (name === "engine" && view !== undefined && !this.#isReloadDue) {
      this.#ready = this.#inTurn(async () => void (await carryOut(view, [{ engine: this.#askedEngine }])));
    } else {
      this.#reload();
    }
  }

  get #askedEngine() {
    return this.getAttribute("engine") ?? "auto";
  }

  #noticeChanges() {
    if (this.#text.takeRecords().length > 0) {
      this.#reload();
    }
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    const done = this.#last.then(work);
    this.#last = done.catch(explain);
    return done;
  }

  /** @param {boolean} isInSight */
  #see(isInSight) {
    this.#isInSight = isInSight;
    if (this.#view) {
      this.#view.isInSight = isInSight;
    }
  }

  #close() {
    this.#view?.free();
    this.#view = undefined;
  }

  /** @param {string} [generation] Where it was when its device was lost, if it was. */
  #reload(generation) {
    if (this.#isReloadDue) {
      return;
    }
    this.#isReloadDue = true;
    this.#close();
    this.#ready = this.#inTurn(() => this.#load(generation));
    this.#ready.catch((error) => this.#isReloadDue || this.#controls.tell(explain(error)));
  }

  /** @param {string | undefined} generation */
  async #load(generation) {
    this.#isReloadDue = false;
    this.#close();
    this.#output = undefined;
    this.#controls.tell("Loading…");
    const address = this.getAttribute("src");
    const bytes = address === null ? new TextEncoder().encode(unindented(this.textContent)) : await download(address);
    const { core, canvas, lost } = await stage();
    const view = new View(this.#controls.picture, (output, size) => {
      this.#output = output;
      this.#controls.show(output, canvas, size);
    });
    view.isInSight = this.#isInSight;
    try {
      await view.start((redraw) => openEmbedded(core, bytes, address ?? "the pattern", this.#askedEngine, redraw));
    } catch (error) {
      view.free();
      throw error;
    }
    this.#view = view;
    this.#see(this.#isInSight);
    lost.then(() => this.#view === view && this.#reload(this.#output?.generation));
    crashed.then((why) => {
      this.#close();
      this.#controls.tell(`vastlife has stopped: ${why}. Reload the page.`);
    });
    const recovery = [{ notice: "the GPU device was lost, so the pattern has been brought back" }, { goTo: generation }];
    await carryOut(view, generation === undefined ? [] : recovery);
    if (!this.isConnected) {
      this.#close();
    }
  }
}

if (customElements.get("vast-life") === undefined) {
  customElements.define("vast-life", VastLife);
}
