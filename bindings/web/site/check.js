// `check.html`: `verify` and `bench --report`, on the visitor's GPU.

import { report, verify } from "./core.js";
import { find } from "./dom.js";
import { explain } from "./host.js";
import { stage } from "./stage.js";

const adapter = find(document, "#adapter", HTMLElement);
const buttons = find(document, "fieldset", HTMLFieldSetElement);
const working = find(document, "#working", HTMLElement);
const results = find(document, "section", HTMLElement);
const text = find(results, "pre", HTMLElement);
const seconds = find(document, "#seconds", HTMLInputElement);
const copy = find(document, "#copy", HTMLElement);

/**
 * @param {number} share
 * @param {string} what
 */
function showProgress(share, what) {
  find(working, "progress", HTMLProgressElement).value = share;
  find(working, "span", HTMLElement).textContent = what;
}

/** @param {(stage: import("./core.js").Stage) => Promise<import("./core.js").Findings>} check */
async function run(check) {
  const verdict = find(results, "h2", HTMLElement);
  buttons.disabled = true;
  results.hidden = true;
  working.hidden = false;
  showProgress(0, "starting");
  try {
    const findings = await check((await stage()).core);
    verdict.textContent = findings.isSound ? "Passed" : "Failed";
    text.textContent = findings.text;
  } catch (error) {
    verdict.textContent = "Not finished";
    text.textContent = explain(error);
  }
  copy.textContent = "Copy";
  buttons.disabled = false;
  results.hidden = false;
  working.hidden = true;
}

find(document, "#verify", HTMLElement).addEventListener("click", () => {
  const triesAllShapes = find(document, "#shapes", HTMLInputElement).checked;
  run((stage) => verify(stage, triesAllShapes, showProgress));
});

find(document, "#report", HTMLElement).addEventListener("click", () => {
  if (seconds.reportValidity()) {
    run((stage) => report(stage, seconds.valueAsNumber, showProgress));
  }
});

copy.addEventListener("click", async () => {
  getSelection()?.selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.textContent);
    copy.textContent = "Copied";
  } catch {
    copy.textContent = "Press Ctrl+C";
  }
});

try {
  const { lack } = await stage();
  adapter.textContent = lack ? `Only the CPU's engines can be verified: ${lack}.` : "This browser has WebGPU.";
  find(document, "#report", HTMLButtonElement).disabled = lack !== undefined;
  buttons.disabled = false;
} catch (error) {
  adapter.textContent = `vastlife cannot run here: ${explain(error)}.`;
}
