// `node time.js FILE ENGINE GENERATIONS` runs `vastlife bench` in a browser, for scripts/bench.py.

import { readFile } from "node:fs/promises";
import { launch } from "./harness.js";

const browser = await launch({ hasWebGpu: true });
browser.extras.set("pattern", await readFile(process.argv[2]));
const { page } = await browser.visitor();
await page.goto(`${browser.site}check.html`);
const rows = await page.evaluate(async ([engine, generations]) => {
  const { stage } = await import("./stage.js");
  const { bench } = await import("./core.js");
  const file = await (await fetch("pattern")).bytes();
  return bench((await stage()).core, file, engine, BigInt(generations));
}, process.argv.slice(3));
console.log(rows);
await browser.close();
