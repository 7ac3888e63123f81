// From keys to the window's input. A hidden field has the focus, since only a field gets composed text and a phone's keyboard.

import { keysOf } from "./pointer.js";

/** The browser keeps these for reloading, its address bar, its tabs, its zoom and its tools. */
const BROWSERS = ["F5", "F11", "F12"];
const BROWSERS_WITH_COMMAND = ["r", "l", "t", "n", "w", "q", "Tab", "PageUp", "PageDown", "+", "=", "-", "0"];
const BROWSERS_WITH_COMMAND_AND_SHIFT = ["i", "j", "c"];

/**
 * What egui may know a key by: its character, or on a layout with other letters its place.
 * @param {KeyboardEvent} event
 */
function namesOf(event) {
  return [event.key, event.code.replace(/^(Key|Digit)/, "")];
}

/**
 * The Latin letter of a key, if it has one, or else its name.
 * @param {KeyboardEvent} event
 */
function plainName(event) {
  const name = namesOf(event).find((name) => /^[ -~]+$/.test(name)) ?? "";
  return name.length === 1 ? name.toLowerCase() : name;
}

/** @param {KeyboardEvent} event */
function isForBrowser(event) {
  const { command, shift } = keysOf(event);
  const name = plainName(event);
  const isShortcut = BROWSERS_WITH_COMMAND.includes(name) || (shift && BROWSERS_WITH_COMMAND_AND_SHIFT.includes(name));
  // The clipboard's text comes only with the event that a paste leads to.
  return BROWSERS.includes(name) || (command && (isShortcut || name === "v"));
}

export class Keyboard {
  #field;
  #send;
  /** What the field held when it last changed. The window has been told of all that. */
  #told = "";

  /**
   * @param {HTMLInputElement} field
   * @param {import("./pointer.js").Send} send
   */
  constructor(field, send) {
    this.#field = field;
    this.#send = send;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => {
      send({ keys: keysOf(event) });
      send({ key: { names: namesOf(event), isDown: false, isRepeat: false } });
    });
    field.addEventListener("input", () => this.#takeText());
  }

  focus() {
    this.#field.focus({ preventScroll: true });
  }

  /** A phone shows its keyboard only while this is true. */
  set isTyping(/** @type {boolean} */ isTyping) {
    const mode = isTyping ? "text" : "none";
    if (this.#field.inputMode !== mode) {
      this.#field.inputMode = mode;
      this.#field.blur();
      this.#field.value = "";
      this.#told = "";
      this.focus();
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const isComposed = event.isComposing || ["Dead", "Process", "Unidentified"].includes(event.key);
    if (isComposed || isForBrowser(event)) {
      return;
    }
    event.preventDefault();
    const keys = keysOf(event);
    this.#send({ keys });
    if (keys.command && ["c", "x"].includes(plainName(event))) {
      this.#send(plainName(event) === "c" ? "copy" : "cut");
      return;
    }
    this.#send({ key: { names: namesOf(event), isDown: true, isRepeat: event.repeat } });
    if ([...event.key].length === 1 && !keys.command && !keys.ctrl) {
      this.#send({ text: event.key });
    }
  }

  /** A keyboard that composes rewrites the end of its text, so that is rubbed out and typed again. */
  #takeText() {
    const before = [...this.#told];
    const after = [...this.#field.value];
    const differs = before.findIndex((character, at) => character !== after[at]);
    const same = differs < 0 ? before.length : differs;
    for (let count = same; count < before.length; count++) {
      [true, false].forEach((isDown) => this.#send({ key: { names: ["Backspace"], isDown, isRepeat: false } }));
    }
    this.#send({ text: after.slice(same).join("") });
    this.#told = this.#field.value;
  }
}
