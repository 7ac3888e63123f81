import assert from "node:assert/strict";
import { ACORN, GLIDER, R_PENTOMINO, byGolly, cellsIn } from "./cells.js";
import { eventually, inEachBrowser } from "./harness.js";

async function embed({ page, site, extras }, html) {
  extras.set("page.html", `<!doctype html><link rel="icon" href="icon.svg"><script type="module" src="vastlife.js"></script>${html}`);
  await page.goto(`${site}page.html`);
  return page.locator("vast-life");
}

function advanced(element, generations) {
  return element.evaluate(async (life, generations) => {
    await life.advance(generations);
    return { generation: life.generation, population: life.population, engine: life.engine };
  }, generations);
}

const generationOf = (element) => element.evaluate((life) => life.ready.then(() => life.generation));

inEachBrowser((test, hasWebGpu) => {
  test("each engine gives Golly's cells, from text or from a file, on one device", async (visit) => {
    await visit.page.addInitScript(() => {
      const request = GPUAdapter.prototype.requestDevice;
      window.devices = 0;
      GPUAdapter.prototype.requestDevice = function (...values) {
        window.devices += 1;
        return request.apply(this, values);
      };
    });
    const engines = ["cpu", "hashlife", "gpu"];
    const text = `\n    #C [[ ZOOM 8 ]]\n    ${R_PENTOMINO.replace("\n", "\n    ")}`;
    visit.extras.set("acorn.rle", ACORN);
    const html = engines.map((engine) => `<vast-life engine="${engine}" style="width: 220px">${text}</vast-life>`);
    const elements = await embed(visit, `${html.join("")}<vast-life hidden src="acorn.rle"></vast-life>`);
    for (const [index, engine] of engines.entries()) {
      const element = elements.nth(index);
      const cells = byGolly(R_PENTOMINO, 10);
      const { engine: used, ...figures } = await advanced(element, 10);
      assert.deepEqual(figures, { generation: 10, population: cells.length });
      assert.equal(used === engine, hasWebGpu || engine !== "gpu");
      const { x, y } = await element.boundingBox();
      const clip = { x: x + 10, y: y + 90, width: 200, height: 170 };
      await eventually(async () => assert.deepEqual(cellsIn(await visit.page.screenshot({ clip }), 8), cells));
      assert.equal((await advanced(element, 1093)).population, 116);
    }
    assert.equal((await advanced(elements.last(), 5206)).population, 633);
    assert.equal(await visit.page.evaluate(() => window.devices), Number(hasWebGpu));
  });

  test("it is paused unless its commands say otherwise, and rests out of sight", async (visit) => {
    const started = `<vast-life>#C [[ AUTOSTART ]]\n${GLIDER}</vast-life>`;
    const elements = await embed(visit, `<vast-life>glider</vast-life>${started}<p style="height: 3000px"></p>${started}${started}`);
    const [paused, seen, unseen, later] = await elements.all();
    await Promise.all([unseen, later].map(generationOf));
    const atFirst = await generationOf(seen);
    await eventually(async () => assert((await generationOf(seen)) > atFirst + 60));
    assert.equal(await generationOf(paused), 0);
    // It takes a few steps while it gets ready.
    assert((await advanced(unseen, 0)).generation < 60);
    await paused.getByRole("button", { name: "Step" }).click();
    await eventually(async () => assert.equal(await generationOf(paused), 1));
    await later.scrollIntoViewIfNeeded();
    await eventually(async () => assert((await generationOf(later)) > 60));
  });

  if (!hasWebGpu) {
    test("with no way to suspend WebAssembly, it still runs", async (visit) => {
      await visit.page.addInitScript(() => delete WebAssembly.Suspending && delete WebAssembly.promising);
      const element = await embed(visit, `<vast-life>${ACORN}</vast-life>`);
      assert.equal((await advanced(element, 5206)).population, 633);
    });
    return;
  }

  test("counts past 2^53 are exact, and changes of text and engine are followed", async (visit) => {
    const element = await embed(visit, `<vast-life>gosper-gun</vast-life>`);
    const periods = 10n ** 40n;
    const { generation, population } = await advanced(element, 30n * periods);
    assert.deepEqual([generation, population], [30n * periods, 5n * periods + 36n]);
    await element.evaluate((life, text) => (life.textContent = text), ACORN);
    assert.equal((await advanced(element, 0)).population, 7);
    await element.evaluate((life) => (life.engine = "reference"));
    assert.deepEqual(await advanced(element, 20), { generation: 20, population: byGolly(ACORN, 20).length, engine: "reference" });
  });

  test("errors reject, are shown as text, and harm no other element", async (visit) => {
    const bad = `<vast-life>x = 3, y = 3, rule = &lt;b&gt;\nooo!</vast-life><vast-life engine="fast">glider</vast-life>`;
    const elements = await embed(visit, `${bad}<vast-life>glider</vast-life>`);
    await assert.rejects(generationOf(elements.nth(0)), /the pattern:1: .*<b>/);
    assert.match(await elements.nth(0).locator("p").textContent(), /<b>/);
    await assert.rejects(generationOf(elements.nth(1)), /is no engine/);
    await assert.rejects(advanced(elements.nth(2), -1), /is no whole number/);
    assert.equal((await advanced(elements.nth(2), 4)).generation, 4);
  });

  test("a world that outgrows the memory stops whole, and the page goes on meanwhile", async (visit) => {
    await visit.page.addInitScript(() => Object.defineProperty(navigator, "deviceMemory", { value: 0.25 }));
    // 64 by 64 seeds that explode, too far apart to meet.
    const row = `${"obo1021b".repeat(64)}$${"2o1022b".repeat(64)}1023$`;
    const seeds = `x = 65536, y = 65536, rule = B2/S\n${row.repeat(64)}!`;
    const element = await embed(visit, `<vast-life hidden engine="cpu">${seeds}</vast-life>`);
    const { error, frames } = await element.evaluate(async (life) => {
      await life.ready;
      let frames = 0;
      const count = () => requestAnimationFrame(() => count(frames++));
      count();
      return { error: await life.advance(1e6).catch(String), frames };
    });
    assert.match(error, /out of memory/);
    assert(frames > 1);
    const { generation, population } = await advanced(element, 0);
    assert.equal(population, 64 * 64 * byGolly("x = 3, y = 2, rule = B2/S\nobo$2o!\n", generation).length);
  });
});
