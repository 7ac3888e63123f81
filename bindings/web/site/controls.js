// What a `<vast-life>` element looks like: its picture, and the bar below.

import { find } from "./dom.js";

const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
  :host {
    display: inline-block; width: 400px; max-width: 100%; height: 300px; vertical-align: top;
    overflow: hidden; border-radius: 6px; background: #15192b; color: #d2d8e4; font: 13px system-ui, sans-serif;
  }
  :host([hidden]), [hidden] { display: none !important; }
  .whole { display: flex; flex-direction: column; height: 100%; }
  .picture { position: relative; flex: 1; min-height: 0; overflow: hidden; outline: none; touch-action: pan-y; }
  :host(:focus-within) .picture { touch-action: none; }
  canvas { position: absolute; left: 0; top: 0; }
  p { position: absolute; inset: 0; margin: 0; padding: 12px; overflow: auto; overflow-wrap: anywhere; background: #15192b; }
  .bar { display: flex; align-items: center; gap: 2px; padding: 3px; background: #151924; border-top: 1px solid #272e40; }
  button { flex: none; width: 28px; height: 26px; padding: 5px 6px; border: 0; border-radius: 4px; background: #272e40; color: inherit; }
  button:hover, button:first-child { background: #176b7d; color: white; }
  svg { display: block; fill: currentColor; }
  span {
    margin-left: auto; padding: 0 6px; font-variant-numeric: tabular-nums;
    overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
  }
`);

const RUN = "M4 2l10 6-10 6z";
const PAUSE = "M3 2h4v12H3zM9 2h4v12H9z";
/** The buttons after the first, which runs and pauses. */
const BUTTONS = [
  { name: "Step", icon: "M3 3h2v10H3zM6 3l8 5-8 5z", input: "step" },
  { name: "Reset", icon: "M1 3h2v10H1zM9 4v8L3 8zM15 4v8L9 8z", input: "reset" },
  { name: "Zoom out", icon: "M3 7h10v2H3z", input: { zoom: -1 } },
  { name: "Zoom in", icon: "M3 7h4V3h2v4h4v2H9v4H7V9H3z", input: { zoom: 1 } },
  { name: "Fit", icon: "M2 2h5v2H4v3H2zM14 2v5h-2V4H9V2zM2 14V9h2v3h3v2zM14 14H9v-2h3V9h2z", input: "fit" },
];
/** A count with more digits is shown as a power of ten. */
const MOST_DIGITS = 12;

/** @param {string} digits */
function brief(digits) {
  if (digits.length > MOST_DIGITS) {
    return `${digits[0]}.${digits.slice(1, 3)}e${digits.length - 1}`;
  }
  return Number(digits).toLocaleString("en");
}

/**
 * @param {Element} button
 * @param {string} name
 * @param {string} icon
 */
function label(button, name, icon) {
  button.setAttribute("title", name);
  button.setAttribute("aria-label", name);
  find(button, "path", SVGElement).setAttribute("d", icon);
}

export class Controls {
  #root;
  #isMoving = false;

  /**
   * @param {HTMLElement} element
   * @param {import("./pointer.js").Send} send
   */
  constructor(element, send) {
    this.#root = element.attachShadow({ mode: "open" });
    this.#root.adoptedStyleSheets = [STYLE];
    const button = `<button type="button"><svg viewBox="0 0 16 16" aria-hidden="true"><path/></svg></button>`;
    this.#root.innerHTML = `
      <div class="whole">
        <div class="picture" tabindex="-1"><canvas role="img" aria-label="A cellular automaton"></canvas><p></p></div>
        <div class="bar">${button.repeat(1 + BUTTONS.length)}<span></span></div>
      </div>`;
    this.picture = find(this.#root, ".picture", HTMLElement);
    const [run, ...others] = this.#root.querySelectorAll("button");
    label(run, "Run", RUN);
    run.addEventListener("click", () => send({ run: !this.#isMoving }));
    BUTTONS.forEach(({ name, icon, input }, index) => {
      label(others[index], name, icon);
      others[index].addEventListener("click", () => send(input));
    });
  }

  /**
   * Shows a text in the picture's place.
   * @param {string} text
   */
  tell(text) {
    const message = find(this.#root, "p", HTMLElement);
    message.textContent = text;
    message.hidden = false;
  }

  /**
   * @param {import("./view.js").Output} output
   * @param {HTMLCanvasElement} stage
   * @param {number[] | undefined} size That of the picture in the stage's top-left corner, if there is one.
   */
  show(output, stage, size) {
    this.#isMoving = output.isMoving;
    label(find(this.#root, "button", HTMLElement), output.isMoving ? "Pause" : "Run", output.isMoving ? PAUSE : RUN);
    const figures = find(this.#root, "span", HTMLElement);
    figures.textContent = `Gen ${brief(output.generation)} · Pop ${brief(output.population)}`;
    figures.title = `On the ${output.engine} engine`;
    find(this.#root, "p", HTMLElement).hidden = true;
    if (size === undefined) {
      return;
    }
    const [width, height] = size;
    const canvas = find(this.#root, "canvas", HTMLCanvasElement);
    if (canvas.width !== width || canvas.height !== height) {
      canvas.width = width;
      canvas.height = height;
    }
    canvas.style.width = `${width / devicePixelRatio}px`;
    canvas.style.height = `${height / devicePixelRatio}px`;
    canvas.getContext("2d")?.drawImage(stage, 0, 0, width, height, 0, 0, width, height);
  }
}
