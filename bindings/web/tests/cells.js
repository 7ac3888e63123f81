// Cells to compare: from RLE, from Golly, and from a screenshot.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PNG } from "pngjs";

export const GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n";
export const R_PENTOMINO = "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!\n";
export const ACORN = "x = 7, y = 3, rule = B3/S23\nbo$3bo$2o2b3o!\n";

/** Live cells as `[x, y]`, row by row, counted from the corner of their bounds. */
function fromCorner(cells) {
  const [left, top] = [0, 1].map((axis) => Math.min(...cells.map((cell) => cell[axis])));
  return cells.map(([x, y]) => [x - left, y - top]);
}

export function cellsOf(rle) {
  const cells = [];
  let [x, y] = [0, 0];
  for (const [, digits, tag] of String(rle).replace(/^[#x].*$/gm, "").replace(/\s/g, "").matchAll(/(\d*)([bo$])/g)) {
    for (let count = Number(digits || 1); count > 0; count--) {
      if (tag === "o") {
        cells.push([x, y]);
      }
      [x, y] = tag === "$" ? [0, y + 1] : [x + 1, y];
    }
  }
  return fromCorner(cells);
}

export function byGolly(rle, generations) {
  const folder = mkdtempSync(join(tmpdir(), "vastlife-"));
  const [start, end] = ["start.rle", "end.rle"].map((name) => join(folder, name));
  writeFileSync(start, rle);
  execFileSync("bgolly", ["-q", "-q", "-m", String(generations), "-o", end, start], { stdio: "ignore" });
  const cells = cellsOf(readFileSync(end));
  rmSync(folder, { recursive: true });
  return cells;
}

/** The live cells in a picture of the dark theme, whose cells are `side` pixels wide. */
export function cellsIn(png, side) {
  const { width, height, data } = PNG.sync.read(png);
  const isLit = (x, y) => x < width && y < height && [0, 1, 2].every((channel) => data[4 * (y * width + x) + channel] > 190);
  const lit = [];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (isLit(x, y)) {
        lit.push([x, y]);
      }
    }
  }
  const [left, top] = [0, 1].map((axis) => lit.reduce((least, pixel) => Math.min(least, pixel[axis]), Infinity));
  const middle = Math.floor(side / 2);
  const middles = lit.filter(([x, y]) => (x - left) % side === middle && (y - top) % side === middle);
  return middles.map(([x, y]) => [(x - left - middle) / side, (y - top - middle) / side]);
}
