// Drives one view: it turns its session in a fiber, and gives it frames when it asks for them.

import * as core from "./core.js";
import { explain, hasCrashed, nextTask } from "./host.js";

/** The size of a view that the page has not laid out, in CSS pixels. */
const NOMINAL_SIDE = 300;
/** A timer takes no longer delay. */
const LONGEST_DELAY = 2 ** 31 - 1;

/**
 * `Input` in `src/app/page/input.rs`.
 * @typedef {string | Record<string, unknown>} Input
 */

/**
 * `Output` in `src/app/page/view.rs`.
 * @typedef {object} Output
 * @property {string} title
 * @property {string} cursor
 * @property {string | null} copied
 * @property {boolean} isTyping
 * @property {boolean} wantsClipboard
 * @property {boolean} wantsFiles
 * @property {boolean} wantsFullScreen
 * @property {boolean} hasMessages
 * @property {string} generation
 * @property {string} population
 * @property {string} engine
 * @property {boolean} isMoving
 * @property {boolean} isSettled
 * @property {string | null} error
 */

/**
 * Called after each frame. `size` is that of the picture on the stage's canvas, if one was drawn.
 * @typedef {(output: Output, size: number[] | undefined) => void} Show
 */

const CURSORS = new Map([
  ["PointingHand", "pointer"],
  ["Text", "text"],
  ["Crosshair", "crosshair"],
  ["Grab", "grab"],
  ["Grabbing", "grabbing"],
  ["ResizeHorizontal", "ew-resize"],
]);

export class View {
  /** @type {core.View | undefined} */
  #core;
  /** @type {Input[]} */
  #events = [];
  /** The session's fibers run one after another. @type {Promise<unknown>} */
  #lastFiber = Promise.resolve();
  #hasMessages = false;
  #endRest = () => {};
  #isFrameAsked = false;
  #isUnseenFrameAsked = false;
  #timer = 0;
  #timerDue = Infinity;
  #isInSight = true;
  /** @type {{resolve: (output: Output) => void, reject: (error: Error) => void}[]} */
  #waiters = [];
  #watching = new AbortController();
  #area;
  #show;

  /**
   * @param {HTMLElement} area The picture has its size.
   * @param {Show} show
   */
  constructor(area, show) {
    this.#area = area;
    this.#show = show;
    const { signal } = this.#watching;
    const sizes = new ResizeObserver(() => this.redraw(0));
    sizes.observe(area);
    signal.addEventListener("abort", () => sizes.disconnect());
    document.addEventListener("visibilitychange", () => this.#stir(), { signal });
    this.#watchDensity();
  }

  #watchDensity() {
    const changed = () => {
      this.redraw(0);
      this.#watchDensity();
    };
    const { signal } = this.#watching;
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true, signal });
  }

  /** @param {(redraw: (delay: number) => void) => Promise<core.View>} open */
  async start(open) {
    this.#core = await open((delay) => this.redraw(delay));
    this.redraw(0);
    this.#serve(this.#core).catch(explain);
  }

  /** Out of sight it rests, unless something waits for it. */
  set isInSight(/** @type {boolean} */ isInSight) {
    this.#isInSight = isInSight;
    this.#stir();
  }

  get hasEditsToKeep() {
    return !hasCrashed && this.#core?.hasEditsToKeep() === true;
  }

  /** @param {Input} input */
  send(input) {
    this.#events.push(input);
    this.redraw(0);
  }

  /**
   * Resolves once all that has been sent has been done.
   * @returns {Promise<Output>}
   */
  settled() {
    return new Promise((resolve, reject) => {
      this.#waiters.push({ resolve, reject });
      this.#stir();
    });
  }

  /** Writes what is waiting to be kept. */
  keep() {
    return this.#inFiber(core.keep);
  }

  /** Stops the worlds too, so that they are kept at their present generation. */
  stop() {
    return this.#inFiber(core.close);
  }

  /** Ends it for good. */
  async free() {
    const view = this.#core;
    this.#core = undefined;
    this.#watching.abort();
    this.#endRest();
    this.#waiters.splice(0).forEach(({ reject }) => reject(new Error("the pattern has been closed")));
    await this.#lastFiber;
    if (!hasCrashed) {
      view?.free();
    }
  }

  /**
   * @template T
   * @param {(view: core.View) => Promise<T>} work
   */
  #inFiber(work) {
    const fiber = this.#lastFiber.then(() => (this.#core && !hasCrashed ? work(this.#core) : undefined));
    this.#lastFiber = fiber.catch(explain);
    return fiber;
  }

  get #isWanted() {
    return this.#isInSight || this.#waiters.length > 0;
  }

  #stir() {
    this.#endRest();
    this.redraw(0);
  }

  /** @param {core.View} view */
  async #serve(view) {
    while (this.#core === view && !hasCrashed) {
      this.#hasMessages = false;
      const delay = (await this.#inFiber(core.turn)) ?? 0;
      const rest = this.#isWanted ? delay : Infinity;
      if (rest < 1 || this.#hasMessages) {
        await nextTask();
      } else {
        await this.#rest(rest);
      }
    }
  }

  /**
   * @param {number} milliseconds
   * @returns {Promise<void>}
   */
  #rest(milliseconds) {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(milliseconds, LONGEST_DELAY));
      this.#endRest = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /**
   * Asks for a frame. WebAssembly calls this, so it must not call back.
   * @param {number} delay In milliseconds.
   */
  redraw(delay) {
    if (delay > 0) {
      this.#redrawLater(delay);
      return;
    }
    const isSeen = this.#isInSight && !document.hidden;
    if (isSeen && !this.#isFrameAsked) {
      this.#isFrameAsked = true;
      requestAnimationFrame(() => {
        this.#isFrameAsked = false;
        this.#frame(true);
      });
    }
    // A script that waits is not held to the screen's pace.
    const isNeeded = this.#waiters.length > 0 || (!isSeen && this.#events.length > 0);
    if (isNeeded && !this.#isUnseenFrameAsked) {
      this.#isUnseenFrameAsked = true;
      nextTask().then(() => {
        this.#isUnseenFrameAsked = false;
        this.#frame(false);
      });
    }
  }

  /** @param {number} delay */
  #redrawLater(delay) {
    const due = performance.now() + delay;
    if (delay > LONGEST_DELAY || due >= this.#timerDue) {
      return;
    }
    clearTimeout(this.#timer);
    this.#timerDue = due;
    this.#timer = setTimeout(() => {
      this.#timerDue = Infinity;
      this.redraw(0);
    }, delay);
  }

  /** @param {boolean} isSeen */
  #frame(isSeen) {
    if (this.#core === undefined || hasCrashed) {
      return;
    }
    const density = devicePixelRatio;
    const sides = [this.#area.clientWidth, this.#area.clientHeight];
    const size = sides.map((side) => Math.round((side || NOMINAL_SIDE) * density));
    const input = { size, density, seconds: performance.now() / 1000, isSeen, events: this.#events.splice(0) };
    /** @type {Output} */
    let output;
    try {
      output = JSON.parse(this.#core.frame(JSON.stringify(input)));
    } catch (error) {
      explain(error);
      throw error;
    }
    if (output.hasMessages) {
      this.#hasMessages = true;
      this.#endRest();
    }
    this.#area.style.cursor = CURSORS.get(output.cursor) ?? "";
    this.#show(output, isSeen ? size : undefined);
    if (output.isSettled) {
      this.#waiters.splice(0).forEach(({ resolve }) => resolve(output));
    }
  }
}
