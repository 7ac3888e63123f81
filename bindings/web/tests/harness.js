// A file server for the built site, and Chromium to drive it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";

export const SITE = new URL("../../../target/web/", import.meta.url);
/** The site is served from a sub-folder, with no header but its type. */
const FOLDER = "/some/folder/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml" };
const SWIFTSHADER = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--enable-features=Vulkan", "--use-vulkan=swiftshader"];
/** SwiftShader compiles slowly. */
const PATIENCE = 120_000;

/** `extras` maps the names of more files to their text. */
async function serve(extras) {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    const name = path.slice(FOLDER.length) || "index.html";
    try {
      assert(path.startsWith(FOLDER));
      const body = extras.get(name) ?? (await readFile(new URL(name, SITE)));
      response.writeHead(200, { "Content-Type": TYPES[extname(name)] ?? "text/plain" }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

export async function launch({ hasWebGpu }) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: [...SWIFTSHADER, ...(hasWebGpu ? WEBGPU : [])] });
  const extras = new Map();
  const server = await serve(extras);
  const site = `http://127.0.0.1:${server.address().port}${FOLDER}`;
  return {
    site,
    extras,
    /** A visitor with nothing stored. `faults` collects the console's errors, and any request that leaves the site. */
    async visitor(options = {}) {
      const context = await browser.newContext({
        viewport: { width: 700, height: 400 },
        permissions: ["clipboard-read", "clipboard-write"],
        ...options,
      });
      context.setDefaultTimeout(PATIENCE);
      const faults = [];
      context.on("console", (message) => {
        // Chromium gives WebGPU's and WebGL's errors as warnings.
        const isGpuError = /Invalid|While (calling|validating|encoding)|GL_INVALID|INVALID_/.test(message.text());
        if (message.type() === "error" || isGpuError) {
          faults.push(message.text());
        }
      });
      context.on("weberror", (error) => faults.push(String(error.error().stack)));
      context.on("request", (request) => {
        const url = request.url();
        if (!url.startsWith("blob:") && !url.startsWith(site)) {faults.push(`fetched ${url}`);}
      });
      return { context, page: await context.newPage(), faults };
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** Tries `check` until it passes, since a picture follows its input by some frames. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE / 4;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await setTimeout(100);
    }
  }
}

/** Declares tests for a browser with WebGPU and for one without. Each has a new visitor, and must leave no fault. */
export function inEachBrowser(declare) {
  for (const hasWebGpu of [true, false]) {
    describe(hasWebGpu ? "with WebGPU" : "without WebGPU", () => {
      let browser;
      before(async () => {
        browser = await launch({ hasWebGpu });
      });
      after(() => browser.close());
      const test = (name, body, options) =>
        it(name, { timeout: 5 * PATIENCE }, async () => {
          const visitor = await browser.visitor(options);
          try {
            await body({ ...visitor, ...browser });
          } finally {
            await visitor.context.close();
          }
          assert.deepEqual(visitor.faults, []);
        });
      declare(test, hasWebGpu);
    });
  }
}
