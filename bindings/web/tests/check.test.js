import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { it } from "node:test";
import { gzipSync } from "node:zlib";
import { SITE, inEachBrowser } from "./harness.js";

const LONGEST_CHECK = 600_000;

async function findings(page, button) {
  await page.getByRole("button", { name: button }).click();
  await page.getByRole("button", { name: "Copy" }).click({ timeout: LONGEST_CHECK });
  const text = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(await page.locator("h2").textContent(), "Passed", text);
  return text;
}

inEachBrowser((test, hasWebGpu) => {
  test("verify's suite passes, in the shapes that real GPUs get", async ({ page, site }) => {
    await page.goto(`${site}check.html`);
    await page.getByLabel("other kinds of GPU").check();
    const engines = hasWebGpu ? /72 runs .* on gpu, cpu, hashlife; the adapter is .*swiftshader/ : /no WebGPU[^]*38 runs/;
    assert.match(await findings(page, "Verify"), engines);
  });

  if (hasWebGpu) {
    test("the report has checks and timings", async ({ page, site }) => {
      await page.goto(`${site}check.html`);
      await page.getByLabel("seconds").fill("5");
      assert.match(await findings(page, "Measure"), /^# vastlife .*swiftshader[^]*and 0 failed[^]*\| B3\/S23 \| \d+x\d+ \| default \|/);
    });
  }
});

it("the WebAssembly and the scripts come to at most 4 MB gzipped", () => {
  const names = readdirSync(SITE).filter((name) => /\.(js|wasm)$/.test(name));
  const bytes = names.reduce((sum, name) => sum + gzipSync(readFileSync(new URL(name, SITE))).length, 0);
  assert(names.includes("core_bg.wasm") && bytes <= 4e6, `${bytes} bytes`);
});
