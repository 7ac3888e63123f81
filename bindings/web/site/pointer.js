// From a mouse, a wheel and fingers to a view's input.

/** @typedef {(input: import("./view.js").Input) => void} Send */

const PRIMARY = 0;
/** It pans with any tool. */
const MIDDLE = 1;
/** A finger presses only once it has moved so many pixels or stayed so many milliseconds, in case a second follows. */
const TOUCH_SLACK = 8;
const TOUCH_DELAY = 150;
/** A wheel's notch is about so many pixels or lines. A touchpad moves by less than half of that at a time. */
const NOTCH_PIXELS = 100;
const NOTCH_LINES = 3;
/** A touchpad's pinch comes as a wheel with Ctrl. It doubles the scale in so many pixels. */
const PINCH_PIXELS = 70;
const IS_MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** @param {MouseEvent | KeyboardEvent} event */
export function keysOf(event) {
  // Windows reports AltGr as Ctrl and Alt.
  const isTyping = event.getModifierState("AltGraph");
  const ctrl = event.ctrlKey && !isTyping;
  return { alt: event.altKey && !isTyping, ctrl, shift: event.shiftKey, command: IS_MAC ? event.metaKey : ctrl };
}

/** One finger is the pointer. Two pan and zoom. */
class Fingers {
  /** @type {Map<number, number[]>} */
  #places = new Map();
  /** Where the first finger landed, until it has pressed. @type {number[] | undefined} */
  #landing;
  #timer = 0;
  /** The button that is down, and where. @type {{number: number, at: number[]} | undefined} */
  #held;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  /** The middle of the first two fingers, and how far apart they are. */
  #pair() {
    const [a, b] = this.#places.values();
    return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], gap: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  }

  /**
   * @param {number} number
   * @param {number[]} at
   */
  #press(number, at) {
    this.#held = { number, at };
    this.#send({ finger: { at, isDown: true } });
    this.#send({ move: at });
    this.#send({ button: { at, number, isDown: true } });
  }

  #release() {
    if (this.#held) {
      this.#send({ button: { ...this.#held, isDown: false } });
      this.#send({ finger: { at: this.#held.at, isDown: false } });
      this.#send("leave");
    }
    this.#held = undefined;
  }

  /** @param {boolean} presses */
  #endLanding(presses) {
    clearTimeout(this.#timer);
    if (this.#landing && presses) {
      this.#press(PRIMARY, this.#landing);
    }
    this.#landing = undefined;
  }

  /**
   * @param {number} id
   * @param {number[]} at
   */
  down(id, at) {
    this.#places.set(id, at);
    if (this.#places.size === 1) {
      this.#landing = at;
      this.#timer = setTimeout(() => this.#endLanding(true), TOUCH_DELAY);
    } else if (this.#places.size === 2) {
      this.#endLanding(false);
      if (this.#held) {
        this.#send("interrupt");
      }
      this.#release();
      this.#press(MIDDLE, this.#pair().middle);
    }
  }

  /**
   * @param {number} id
   * @param {number[]} at
   */
  move(id, at) {
    if (!this.#places.has(id)) {
      return;
    }
    const before = this.#places.size > 1 ? this.#pair() : undefined;
    this.#places.set(id, at);
    if (this.#landing && Math.hypot(at[0] - this.#landing[0], at[1] - this.#landing[1]) > TOUCH_SLACK) {
      this.#endLanding(true);
    }
    if (!this.#held) {
      return;
    }
    this.#held.at = before ? this.#pair().middle : at;
    this.#send({ move: this.#held.at });
    if (before && before.gap > 0 && this.#pair().gap > 0) {
      this.#send({ pinch: this.#pair().gap / before.gap });
    }
  }

  /**
   * @param {number} id
   * @param {boolean} isLifted Otherwise the browser has taken the touch for itself.
   */
  up(id, isLifted) {
    this.#places.delete(id);
    this.#endLanding(isLifted);
    if (!isLifted) {
      this.#send("interrupt");
    }
    this.#release();
  }
}

/**
 * @param {WheelEvent} event
 * @returns {import("./view.js").Input}
 */
function wheelInput(event) {
  const isInLines = event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL;
  const isInNotches = isInLines || Math.abs(event.deltaY) >= NOTCH_PIXELS / 2;
  if (event.ctrlKey && !isInNotches) {
    return { pinch: 2 ** (-event.deltaY / PINCH_PIXELS) };
  }
  const notch = isInLines ? NOTCH_LINES : NOTCH_PIXELS;
  const delta = [event.deltaX, event.deltaY].map((pixels) => -pixels / (isInNotches ? notch : 1));
  return { wheel: { delta, isInNotches } };
}

/**
 * @param {HTMLElement} area
 * @param {Send} send
 * @param {(event: WheelEvent) => boolean} takesWheel If not, the page scrolls.
 */
export function listenToPointer(area, send, takesWheel) {
  const fingers = new Fingers(send);
  const place = (/** @type {MouseEvent} */ event) => {
    const { left, top } = area.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  /** @param {PointerEvent} event */
  const mouse = (event) => {
    const at = place(event);
    send({ keys: keysOf(event) });
    send({ move: at });
    // A second button that changes while one is down comes as a move.
    if (event.button >= 0) {
      const mask = [1, 4, 2][event.button];
      send({ button: { at, number: event.button, isDown: (event.buttons & mask) !== 0 } });
    }
  };
  area.addEventListener("pointerdown", (event) => {
    area.setPointerCapture(event.pointerId);
    return event.pointerType === "touch" ? fingers.down(event.pointerId, place(event)) : mouse(event);
  });
  area.addEventListener("pointermove", (event) =>
    event.pointerType === "touch" ? fingers.move(event.pointerId, place(event)) : mouse(event),
  );
  area.addEventListener("pointerup", (event) =>
    event.pointerType === "touch" ? fingers.up(event.pointerId, true) : mouse(event),
  );
  area.addEventListener("pointercancel", (event) => fingers.up(event.pointerId, false));
  area.addEventListener("pointerleave", (event) => event.pointerType === "touch" || send("leave"));
  area.addEventListener("contextmenu", (event) => event.preventDefault());
  const wheel = (/** @type {WheelEvent} */ event) => {
    if (takesWheel(event)) {
      event.preventDefault();
      send({ move: place(event) });
      send(wheelInput(event));
    }
  };
  area.addEventListener("wheel", wheel, { passive: false });
}
